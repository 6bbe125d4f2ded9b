# shellcheck shell=sh

VERSION_LOCKS=/etc/dnf/plugins/versionlock.list

# Prints each of NVIDIA's packages: name, version, whether it is held, and its condition.
show_packages() {
    set -- '*nvidia*' '*cuda*' 'libcu*' 'libnv*' 'libnpp*' 'nsight-*' 'gds-tools-*' '*[xX][nN][vV][cC]trl*' 'nvlsm*'
    if [ -s /var/lib/dpkg/status ]; then
        # shellcheck disable=SC2016
        dpkg-query -W -f '${db:Status-Abbrev}\t${Package}\t${Architecture}\t${Version}\n' "$@" 2>/dev/null |
            awk -F '\t' -v native="$(dpkg --print-architecture)" '
            $1 !~ /^.[nc]/ {
                name = $2 ($3 == native || $3 == "all" ? "" : ":" $3)
                print "package\t" name "\t" $4 "\t" ($1 ~ /^h/ ? "held" : "free") "\t" ($1 ~ /^.[itW] / ? "whole" : $1 ~ /^.H|R/ ? "torn" : "unconfigured")
            }'
    elif command -v rpm >/dev/null; then
        rpm -qa --qf '%{NAME} %{ARCH} %{EPOCHNUM}:%{VERSION}-%{RELEASE}\n' "$@" | while read -r name arch version; do
            hold=free
            ! grep -qsF -- "$name-$version." "$VERSION_LOCKS" || hold=held
            [ "$arch" != i686 ] || name=$name:i686
            printf 'package\t%s\t%s\t%s\twhole\n' "$name" "$version" "$hold"
        done
    fi
}
