#!/bin/sh
# Usage: setup.sh GOAL...
# Installs what the goals need on Debian and Ubuntu, and names what is missing elsewhere.
set -eu
cd "$(dirname "$0")/.."

# Goal, Debian package, and a command that succeeds if it is there.
needs() {
    cat <<'TABLE'
build gcc              command -v "${CC:-cc}"
build libc6-dev        echo '#include <stdio.h>' | "${CC:-cc}" -E -
build meson            command -v meson
build ninja-build      command -v ninja
build pkg-config       command -v pkg-config
build python3          command -v python3
build zlib1g-dev       pkg-config --exists zlib
build libxxhash-dev    pkg-config --exists libxxhash
build libarchive-dev   pkg-config --exists libarchive
build libacl1-dev      pkg-config --exists libacl
build libbz2-dev       echo '#include <bzlib.h>' | "${CC:-cc}" -E -
build liblzma-dev      pkg-config --exists liblzma
build nettle-dev       pkg-config --exists nettle
build libmd-dev        pkg-config --exists libmd
build libyaml-dev      pkg-config --exists yaml-0.1
build libzstd-dev      pkg-config --exists libzstd
build libiberty-dev    echo '#include <libiberty/demangle.h>' | "${CC:-cc}" -E -
test  g++              command -v "${CXX:-c++}"
test  curl             command -v curl
test  git              command -v git
test  patch            command -v patch
test  libcmocka-dev    pkg-config --exists cmocka
test  python3-dev      python3 -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")'
test  python3-venv     python3 -c 'import ensurepip'
real  clang-19         command -v clang-19
real  clang-tools-19   command -v clang-offload-bundler-19
real  lld-19           command -v ld.lld-19
real  lmod             test -x /usr/share/lmod/lmod/libexec/lmod
real  munge            test -x /usr/sbin/munged
real  slurm-client     command -v srun
real  slurmctld        test -x /usr/sbin/slurmctld
real  slurmd           test -x /usr/sbin/slurmd
fuzz  clang-19         command -v clang-19
fuzz  libclang-rt-19-dev test -f "$(clang-19 -print-file-name="libclang_rt.fuzzer-$(uname -m).a")"
real  bash-completion  test -f /usr/share/bash-completion/bash_completion
real  fish             command -v fish
real  man-db           command -v man
real  zsh              command -v zsh
real  llvm             command -v llvm-readobj
real  wine             command -v wine
real  wine64           test -x /usr/lib/wine/wine64
windows gcc-mingw-w64-x86-64-win32 command -v x86_64-w64-mingw32-gcc
dist  git              command -v git
dist  python3-venv     python3 -c 'import ensurepip'
slow  g++-aarch64-linux-gnu command -v aarch64-linux-gnu-g++
slow  qemu-user-static command -v qemu-aarch64-static
slow  python3-torch    /usr/bin/python3 -c 'import importlib.metadata as m; m.version("torch")'
slow  libtorch-dev     test -d /usr/include/torch/csrc
slow  pybind11-dev     test -d /usr/include/pybind11
slow  libjpeg-dev      test -f /usr/include/jpeglib.h
slow  python3-pil      /usr/bin/python3 -c 'import PIL'
slow  python3-pip      /usr/bin/python3 -c 'import pip'
slow  python3-requests /usr/bin/python3 -c 'import requests'
slow  python3-wheel    /usr/bin/python3 -c 'import wheel'
lint  clang-format     command -v clang-format
lint  clang-tidy       command -v clang-tidy
lint  git              command -v git
lint  python3-venv     python3 -c 'import ensurepip'
bench unzip            command -v unzip
bench hyperfine        command -v hyperfine
bench time             test -x /usr/bin/time
bench jq               command -v jq
TABLE
}

missing_packages() {
    needs | while read -r goal package check; do
        case " $* " in
        *" $goal "*) (eval "$check") </dev/null >/dev/null 2>&1 || echo "$package" ;;
        esac
    done | sort -u | xargs
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "error: missing: $* (these are Debian's names; install your system's packages)" >&2
        exit 1
    fi
    as_root=
    if [ "$(id -u)" != 0 ]; then
        as_root=sudo
        if ! command -v sudo >/dev/null; then
            echo "error: missing: $*; as root, run: apt-get install $*" >&2
            exit 1
        fi
    fi
    echo "Installing with apt-get: $*" >&2
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" \
        >/dev/null
}

# The pinned Python tools of one goal go into a virtual environment that all goals share.
install_python_tools() {
    pins=scripts/requirements/$1.txt
    tools=${TORCHREADY_DEV_HOME:?run this through make}/tools
    [ -f "$pins" ] || return 0
    "$tools/bin/python" -c '' 2>/dev/null || python3 -m venv --clear "$tools"
    cmp -s "$pins" "$tools/$1.txt" && return 0
    echo "Installing with pip into $tools: $(xargs <"$pins")" >&2
    "$tools/bin/python" -m pip install --quiet --requirement "$pins"
    cp "$pins" "$tools/$1.txt"
}

case " $* " in
*" slow "* | *" dist "*)
    if ! command -v micromamba >/dev/null; then
        echo "error: missing: micromamba, which installs from conda-forge for this goal;" \
            "apt does not have it, so put its maker's build on PATH" >&2
        exit 1
    fi
    ;;
esac
missing=$(missing_packages "$@")
if [ -n "$missing" ]; then
    # shellcheck disable=SC2086 # one word for each package
    install_packages $missing
fi
for goal; do
    install_python_tools "$goal"
done
