# Go 1.19 or later, for the Go SDK and its examples: the one on the PATH, or else conda-forge's.
if ! command -v go >/dev/null; then
    go_home="$PWD/target/go"
    if [ ! -x "$go_home/bin/go" ] && command -v micromamba >/dev/null; then
        micromamba create --quiet --yes --prefix "$go_home" --channel conda-forge go-nocgo >&2
    fi
    if [ -x "$go_home/bin/go" ]; then
        export PATH="$PATH:$go_home/bin"
    else
        echo "Go is missing, and the tests of the Go SDK need it. On Debian: apt-get install golang-go" >&2
    fi
fi
