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
    files '*.c' '*.cc' '*.h' | xargs clang-format -i
    ruff check --quiet --fix-only
    ruff format --quiet
    exit
fi

echo layers
python3 scripts/check_layers.py
echo clang-format
files '*.c' '*.cc' '*.h' | xargs clang-format --dry-run --Werror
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

# Usage: tidy_apart PATTERN CHECKS FLAG, for files that the build for Linux leaves out.
tidy_apart() {
    echo "$sources" | grep -E "$1" | xargs -r -P "$(nproc)" -I @ \
        clang-tidy --quiet --checks="$2" @ -- -std=c17 -Isrc -Iinclude "$3"
}

windows=os/windows/
elsewhere='/(plain|without)_[a-z]*\.c|_plain\.c'
echo "$sources" | grep -vE "$windows|$elsewhere" |
    xargs -r -P "$(nproc)" -n 1 clang-tidy -p build --quiet
tidy_apart "$elsewhere" "" -D_GNU_SOURCE
# The C runtime of Windows gives handles as integers.
tidy_apart "$windows" -performance-no-int-to-ptr --target=x86_64-w64-mingw32
