# shellcheck shell=sh
# The locks, snapshots and network settings that changes under a prefix share.

write_mark() {
    mkdir -p "${1%/*}"
    printf 'format=1\n' >"$1"
}

# Takes the lock of the prefix $1. Once the lock's file is there this needs no room, so it serves for tidying a full disk.
# Installers inherit the lock, so one that outlived its connection is waited for, and a dead one holds nothing.
lock_prefix() {
    state=$1/.provision
    mkdir -p "$state" || {
        echo "This account cannot write to $1. Use become, or choose another prefix."
        return 1
    }
    (umask 077 && : >>"$state/lock")
    exec 9>>"$state/lock"
    if command -v flock >/dev/null && { flock -n 9 || { echo "Waiting for an earlier run to end" && flock 9; }; }; then
        rm -rf "$state"/scratch.*
    fi
}

# Takes the lock of the prefix $1, and sets $scratch to a private directory that is removed on exit.
begin_work() {
    lock_prefix "$1"
    # Not in /tmp, which may be small or mounted noexec.
    scratch=$(mktemp -d "$state/scratch.XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
    export TMPDIR="$scratch" LC_ALL=C.UTF-8 PYTHONNOUSERSITE=1 PYTHONUNBUFFERED=1 PROVISION_NO_STARTUP=1
    unset PYTHONPATH PYTHONHOME LD_LIBRARY_PATH
}

# Like begin_work, for the environment $1. It is snapshotted, and marked as unfinished until its play has succeeded.
begin_environment_work() {
    env=$1
    begin_work "${env%/envs/*}"
    keep_snapshot
    write_mark "$env/.provision/unfinished"
}

# Copies a working environment, to restore it from if the play fails. The installers replace files, and never write
# into one, so hard links are enough.
keep_snapshot() {
    locate_snapshot "$env"
    for sign in "$aside" "$env/.provision/unfinished" "$env/.provision/verification-failed"; do
        [ ! -e "$sign" ] || return 0
    done
    if [ -L "$env" ]; then
        echo "$env is a link, so a change that fails could not be undone. Link or mount the whole of ${env%/*} instead."
        return 1
    fi
    mkdir -p "${aside%/*}"
    if { cp -al "$env" "$passing" 2>/dev/null || { rm -rf "$passing" && cp -a "$env" "$passing"; }; } &&
        write_mark "$passing/.provision/snapshot"; then
        mv -T "$passing" "$aside"
    else
        rm -rf "$passing"
        echo "No copy of $env could be kept to go back to, so it was left as it is. Make room on its disk."
        return 1
    fi
}

# A snapshot is made and deleted under another name. That is not in $scratch, since envs/ can be on a disk of its own.
locate_snapshot() {
    aside=${1%/*}/.provision/set-aside/${1##*/}
    rm -rf "${1%/*}/.provision/passing-${1##*/}"+* || :
    passing=${1%/*}/.provision/passing-${1##*/}+${scratch##*.}
}

drop_snapshot() {
    locate_snapshot "$1"
    [ -e "$aside/.provision/snapshot" ] || return 0
    mv -T "$aside" "$passing"
    # NFS keeps a file that a job has open.
    rm -rf "$passing" || :
}

# Removes what the caches of the prefix $1 and of pip have gained since the file $2 was written. uv is sent again.
shrink_caches() {
    [ -e "$2" ] || return 0
    rm -rf "$1/.provision/uv"
    find "$1/pkgs/" -mindepth 1 -maxdepth 1 -name '*-*-*' -newer "$2" -exec rm -rf {} + 2>/dev/null || :
    find "$1/pkgs/cache/" "${XDG_CACHE_HOME:-$HOME/.cache}/pip/" -type f -newer "$2" -delete 2>/dev/null || :
}

# Marks packages as installed by provision. Only those are ever removed for being in the way.
own_packages() {
    for package; do write_mark "$env/.provision/provided-$package"; done
}

disown_packages() {
    for package; do rm -f "$env/.provision/provided-$(printf %s "$package" | tr - _)"; done
}

# Sets the proxy and the certificates. $1 is true if the installer's own configuration names a CA bundle.
use_network() {
    if [ -n "${proxy-}" ]; then
        export http_proxy="$proxy" https_proxy="$proxy" HTTP_PROXY="$proxy" HTTPS_PROXY="$proxy"
    fi
    if [ -n "${proxy_exceptions-}" ]; then
        export no_proxy="$proxy_exceptions" NO_PROXY="$proxy_exceptions"
    fi
    # conda and pip bring their own list of authorities, which lacks any that the site has added to the system's.
    bundle=
    for file in "${REQUESTS_CA_BUNDLE-}" /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt; do
        if [ -z "$bundle" ] && [ -s "$file" ]; then bundle=$file; fi
    done
    if [ -n "${certificates-}" ]; then
        { [ -z "$bundle" ] || cat "$bundle"; printf '\n%s\n' "$certificates"; } >"$scratch/certificates.pem"
        bundle=$scratch/certificates.pem
    elif $1; then
        bundle=
    fi
    if [ -n "$bundle" ]; then
        export REQUESTS_CA_BUNDLE="$bundle" SSL_CERT_FILE="$bundle" GIT_SSL_CAINFO="$bundle"
        export CONDA_SSL_VERIFY="$bundle" MAMBA_SSL_VERIFY="$bundle" PIP_CERT="$bundle"
    fi
}
