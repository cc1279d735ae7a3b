# Sourced from the project's root: puts the Python tools of requirements-dev.txt on the PATH.
tools="$PWD/target/tools"
if ! cmp -s requirements-dev.txt "$tools/installed.txt"; then
    python3 -m venv --clear "$tools"
    "$tools/bin/python" -m pip install --quiet -r requirements-dev.txt
    cp requirements-dev.txt "$tools/installed.txt"
fi
export PATH="$tools/bin:$PATH"
# Each further toolchain that the tests need has a file of its own.
for toolchain in scripts/tools.d/*.sh; do
    [ ! -f "$toolchain" ] || . "./$toolchain"
done
