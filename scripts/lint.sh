#!/bin/sh
# Usage: lint.sh [--format | C_FILE...]
# Runs every linter; with files named, clang-tidy, the slow one, reads only those.
set -eu
cd "$(dirname "$0")/.."

files() {
    git ls-files --cached --others --exclude-standard -- "$@" | while read -r file; do
        [ ! -f "$file" ] || echo "$file"
    done
}

if [ "${1:-}" = --format ]; then
    files '*.c' '*.h' | xargs clang-format -i
    ruff check --quiet --fix-only
    ruff format --quiet
    exit
fi

echo layers
python3 scripts/check_layers.py
echo clang-format
files '*.c' '*.h' | xargs clang-format --dry-run --Werror
echo ruff
ruff check
ruff format --check
echo mypy
mypy
echo clang-tidy
if [ $# -gt 0 ]; then
    sources=$(printf '%s\n' "$@")
else
    sources=$(files '*.c' ':!examples/extensions' ':!*_apple.c')
fi
echo "$sources" | grep -v os/windows/ | xargs -r -P "$(nproc)" -n 1 clang-tidy -p build --quiet
# The C runtime of Windows gives handles as integers.
echo "$sources" | grep os/windows/ | xargs -r -P "$(nproc)" -I @ clang-tidy --quiet @ \
    --checks=-performance-no-int-to-ptr -- --target=x86_64-w64-mingw32 -std=c17 -Isrc
