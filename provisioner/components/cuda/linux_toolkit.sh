# shellcheck shell=sh disable=SC2154 # The variables are set by the caller, packages.sh and toolkits.sh.

list_toolkit() {
    mkdir -p "${TOOLKIT_LIST%/*}"
    { echo format=1 && { grep -svxF -e format=1 -e "$1" "$TOOLKIT_LIST" || :; } && printf '%s\n' "$2"; } >"$scratch/list"
    write_file "$TOOLKIT_LIST" "$(cat "$scratch/list")
"
}

# Deletes what provision put in the directory $1, and keeps anything else under another name.
retire() {
    [ -d "$1" ] || return 0
    if [ -e "$1/.provision/files" ]; then
        (cd "$1" && cat .provision/files .provision/cudnn 2>/dev/null | cut -f 1 | grep '^\./' | xargs -r -d '\n' rm -f)
        # Not the whole directory, which can hold the backup of someone's cuDNN.
        (cd "$1/.provision" && rm -rf files cudnn cudnn-stage cudnn-unfinished)
    fi
    find "$1" -depth -type d -empty -delete
    [ -e "$1" ] || return 0
    name=${1%.provision-aside}
    backup=${name%/*}/.${name##*/}.removed-$(date -u +%Y%m%dT%H%M%SZ)
    while [ -e "$backup" ]; do backup=$backup+; done
    mv -T "$1" "$backup"
    printf 'note\twhat provision did not put in %s is kept in %s: delete it yourself\n' "$name" "$backup"
}

runfile_needs() {
    for program in tar gzip; do
        command -v $program >/dev/null || printf 'lacks\t%s\n' $program
    done
    ldconfig -p | grep -qF 'libxml2.so.2 ' || printf 'lacks\tlibxml2.so.2\n'
}

run_toolkit_installer() {
    case $3 in
    [89].* | 10.0) place=--toolkitpath ;;
    *) place=--installpath ;;
    esac
    # One that is left over can crash it.
    rm -f /tmp/cuda-installer.log
    choose_unpack_directory
    # Without --driver it installs none. CUDA 8's wants the working directory on Perl's path, as it was before Perl 5.26.
    if ! PERL_USE_UNSAFE_INC=$([ "${3%%.*}" != 8 ] || echo 1) sh "$1" --silent --toolkit --override --tmpdir="$room" "$place=$2"; then
        tail -n 8 /var/log/cuda-installer.log 2>/dev/null || :
        fail "the installer failed"
    fi
    [ -s "$2/bin/nvcc" ] || fail "the installer reported success, but left no toolkit in $2"
    mkdir -p "$2/.provision"
    (cd "$2" && echo format=1 && find . ! -type d ! -path './.provision/*') >"$2/.provision/files"
}

# Usage: install_toolkit RUNFILE FOLDER SERIES. The earlier one stays aside until keep_toolkit or restore_toolkit.
install_toolkit() {
    begin_package_work
    if [ -e "$2.provision-aside" ]; then
        # An earlier apply did not finish, and the toolkit may have been in use since.
        retire "$2"
    elif [ -e "$2" ]; then
        mv -T "$2" "$2.provision-aside"
    else
        mkdir -p "$2.provision-aside"
    fi
    list_toolkit "$2" "$2"
    link=$(readlink /usr/local/cuda) || :
    (cd /etc/ld.so.conf.d && ls) >"$scratch/loader"
    attempt run_toolkit_installer "$@"
    # The installer makes its toolkit the default of every program on the machine.
    [ -z "$link" ] || ln -sfT "$link" /usr/local/cuda
    for file in /etc/ld.so.conf.d/cuda-*.conf /etc/ld.so.conf.d/gds-*.conf; do
        [ ! -e "$file" ] || grep -qxF "${file##*/}" "$scratch/loader" || { rm "$file" && ldconfig; }
    done
    return "$outcome"
}

keep_toolkit() {
    retire "$1.provision-aside"
}

restore_toolkit() {
    [ -e "$1.provision-aside" ] || return 0
    if [ -e "$1/.provision/files" ]; then retire "$1"; else rm -rf "$1"; fi
    rmdir "$1.provision-aside" 2>/dev/null || mv -T "$1.provision-aside" "$1"
    drop_dead_link
}

drop_dead_link() {
    if [ -L /usr/local/cuda ] && [ ! -e /usr/local/cuda ]; then rm /usr/local/cuda; fi
}

remove_toolkit() {
    begin_package_work
    remove_outgoing
    retire "$1"
    list_toolkit "$1" ''
    drop_dead_link
}
