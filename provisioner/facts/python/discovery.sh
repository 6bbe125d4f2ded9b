# shellcheck shell=sh disable=SC2154,SC2034 # contents.sh sets $site, and reads $env.
# Finds Python environments wherever people put them, and reads them without running their programs.

# Copies its input, and adds the conda prefix of each environment in it. conda does not always list its own base.
add_conda_prefixes() {
    awk '{ print } sub("/envs/[^/]+/?$", "") { condas[++count] = $0 } END { for (n = 1; n <= count; n++) print condas[n] }'
}

# Prints the path of each environment.
# Usage: find_pythons FRAMEWORK_MODULES [DIRECTORY_TO_SEARCH]...
find_pythons() {
    modules=$1
    shift
    homes=$(list_homes | cut -f 2)
    {
        printf '%s\n' "$@" "${CONDA_PREFIX-}" "${VIRTUAL_ENV-}" "${MAMBA_ROOT_PREFIX-}" /opt/* /usr/local/*conda* /usr/local/miniforge* /srv/*
        printf '%s\n' "$homes" | while IFS= read -r home; do
            printf '%s\n' "$home"/*conda* "$home"/*forge* "$home"/*mamba "$home/.conda" "$home/.local/share/provision/conda" \
                "$home/.local/share/mamba" \
                "$home"/.virtualenvs/* "$home"/*env "$home"/.venv "$home"/*/.venv "$home"/*/venv
            head -n 200 "$home/.conda/environments.txt" 2>/dev/null || :
        done
    } | add_conda_prefixes | while IFS= read -r place; do
        case $place in /?*) ;; *) continue ;; esac
        for env in "${place%/}" "${place%/}"/envs/*; do
            if [ -d "$env/conda-meta" ] || [ -f "$env/pyvenv.cfg" ]; then printf 'python\t%s\n' "$env"; fi
        done
    done | awk '!seen[$0]++'
    for site in /usr/local/lib/python3*/*-packages; do
        for module in $modules; do
            if [ -d "$site/$module" ]; then printf 'python\t/usr/local\n' && return; fi
        done
    done
}

# Prints what environment_contents does, for any kind of environment, with the extra details that capture needs.
# Usage: python_contents ENVIRONMENT [MODULE_WITH_BUILD_TAGS]...
python_contents() {
    if [ -d "$1/conda-meta" ]; then
        (environment_contents "$1")
        find_site "$1"
        grep -s '^# update specs:' "$1/conda-meta/history" | sed 's/^/asked\t/'
        on_existing conda_channels "$1"/conda-meta/*.json
    else
        for site in "$1"/lib/python3*/site-packages "$1"/lib/python3*/dist-packages; do [ ! -d "$site" ] || break; done
        version=${site%/*}
        has_python=False
        if [ -e "$1/bin/python" ] || [ ! -e "$1/pyvenv.cfg" ]; then has_python=True; fi
        printf 'venv\t%s\t%s\n' "${version##*/python}" $has_python
        ! grep -qis '^include-system-site-packages *= *false' "$1/pyvenv.cfg" || printf 'isolated\tyes\n'
        (env=$1 && site_contents)
    fi
    shift
    for module; do
        sed -n "s/^__version__ = '\([^[:space:]]*\)'.*/tagged\t$module\t\1/p" "$site/$module/version.py" 2>/dev/null || :
    done
    on_existing installers "$site"/*.dist-info/INSTALLER
}

conda_channels() {
    awk '/^ *"channel": / && !seen[FILENAME]++ { gsub(/.*: "|".*/, ""); print "channel\t" FILENAME "\t" $0 }' "$@"
}

installers() {
    awk 'FNR == 1 { print "installer\t" FILENAME "\t" $0 }' "$@"
}

# Prints the activation scripts and variables of the environment $1 that no package installed.
activation_hooks() {
    for script in "$1"/etc/conda/activate.d/*.sh "$1"/etc/conda/deactivate.d/*.sh; do
        if [ ! -f "$script" ] || grep -qsF "\"${script#"$1"/}\"" "$1"/conda-meta/*.json; then continue; fi
        printf 'script\t%s\t%s\n' "$script" "$(head -c 65536 "$script" | base64 -w 0)"
    done
    [ ! -f "$1/conda-meta/state" ] || printf 'variables\t%s\n' "$(tr -d '\n\t' <"$1/conda-meta/state")"
}
