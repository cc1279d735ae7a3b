# The type checker and the linter for the JavaScript SDK.
node_tools="$PWD/target/node-tools"
node_packages="typescript@5.9.3 @types/node@20.19.0 @biomejs/biome@2.6.11"
if [ "$(cat "$node_tools/installed.txt" 2>/dev/null)" != "$node_packages" ]; then
    mkdir -p "$node_tools"
    # shellcheck disable=SC2086
    if npm install --silent --no-audit --no-fund --prefix "$node_tools" $node_packages >&2; then
        echo "$node_packages" >"$node_tools/installed.txt"
    fi
fi
export PATH="$node_tools/node_modules/.bin:$PATH"
