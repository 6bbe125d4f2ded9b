# shellcheck shell=sh

# Prints the Python distributions that each conda package provides, and which of the named ones another depends on.
# Usage: conda_links ENVIRONMENT NAME...
conda_links() {
    cd "$1/conda-meta" || return
    shift
    grep -oE -- '-packages/[^/-]+-[^/]+-info/(METADATA|PKG-INFO)"' ./*.json /dev/null |
        sed -E 's#^\./(.+)-[^-]+-[^-]+\.json:-packages/([^/-]+)-.*#provides\t\1\t\2#' | sort -u
    for name; do
        pattern=$(printf %s "$name" | sed 's/[.+]/[&]/g')
        for record in $(grep -lE "^ *\"$pattern([ <>=!][^\"]*)?\",?\$" ./*.json || :); do
            [ "${record%-*-*}" = "./$name" ] || printf 'needed\t%s\n' "$name"
        done
    done
}
