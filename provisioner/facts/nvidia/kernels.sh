# shellcheck shell=sh

# Prints NVIDIA's module in the kernel $1, as modprobe would find it: version, licence, signer and key.
show_modules() {
    sed -n -E 's#^((.*/)?nvidia(-current|-tesla(-[0-9]+)?|-legacy-[0-9]+xx)?(-open)?\.ko[^:/]*):.*#\1#p' \
        "/lib/modules/$1/modules.dep" 2>/dev/null | while read -r file; do
        modinfo "/lib/modules/$1/$file" 2>/dev/null | awk -v kernel="$1" '
            { name = $1; sub(/^[^:]*: */, ""); value[name] = $0 }
            END { if (NR) print "module\t" kernel "\t" value["version:"] "\t" value["license:"] "\t" value["signer:"] "\t" value["sig_key:"] }'
    done
}

# Prints the major version of the gcc that built the kernel $1.
compiler_of() {
    sed -n 's/^CONFIG_GCC_VERSION=\([0-9][0-9]*\)[0-9]\{4\}$/\1/p' "/boot/config-$1" "/lib/modules/$1/build/.config" \
        2>/dev/null | head -n 1
}

has_headers() {
    [ -e "/lib/modules/$1/build/Makefile" ]
}

# Prints the names of nouveau's and nova's modules and of modprobe's settings in the initramfs of the kernel $1.
show_initramfs() {
    lister=$(command -v lsinitramfs || command -v lsinitrd) || return 0
    for image in "/boot/initrd.img-$1" "/boot/initramfs-$1.img"; do
        [ -e "$image" ] || continue
        if listing=$("$lister" "$image" 2>/dev/null) && [ -r "$image" ] && [ -n "$listing" ]; then
            printf 'initramfs\tlisted\n'
            printf '%s\n' "$listing" |
                sed -n -E 's# -> .*##; s#.*/(nouveau|nova[-_]core)\.ko[^/]*$#holds\t\1#p; s#.*/modprobe\.d/([^/]+)$#holds\t\1#p'
        else
            printf 'initramfs\tunreadable\n'
        fi
        return
    done
}

show_kernels() {
    printf 'running\t%s\n' "$(uname -r)"
    for directory in /lib/modules/*; do
        [ -d "$directory" ] || continue
        kernel=${directory##*/}
        has=
        [ ! -e "/boot/vmlinuz-$kernel" ] && [ ! -e "$directory/vmlinuz" ] || has="$has image"
        ! has_headers "$kernel" || has="$has headers"
        ! grep -qs '/nouveau\.ko[^:]*:' "$directory/modules.dep" || has="$has nouveau"
        ! grep -qs '/nova[-_]core\.ko[^:]*:' "$directory/modules.dep" || has="$has nova_core"
        built=$(stat -c %Y "/boot/initrd.img-$kernel" "/boot/initramfs-$kernel.img" 2>/dev/null | head -n 1)
        printf 'kernel\t%s\t%s\t%s\t%s\n' "$kernel" "$has" "$built" "$(compiler_of "$kernel")"
        show_modules "$kernel"
    done
    # Parsed, not sourced, so that nothing in the host's files is run.
    grep -hsaE '^(GRUB_DEFAULT|saved_entry|next_entry)=' /etc/default/grub /etc/default/grub.d/*.cfg \
        /boot/grub/grubenv /boot/grub2/grubenv | sed 's/^/grub\t/'
    grep -hsE '^[[:space:]]*(menuentry|submenu|linux(16|efi)?)[[:space:]]' /boot/grub/grub.cfg /boot/grub2/grub.cfg |
        tr '\t' ' ' | sed 's/^/menu\t/'
}
