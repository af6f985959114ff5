#!/bin/sh
# Usage: unpack_debian.sh ARCH FOLDER download|install|source PACKAGE...
# Unpacks packages of Debian 12 for ARCH (amd64 or arm64) into FOLDER: with `download` only those
# named, with `install` their dependencies too, and with `source` each one's upstream source and
# Debian's notice into FOLDER/PACKAGE. It needs no root, and leaves the system's apt alone.
# DEBIAN_COMPONENT names another part of the archive than main.
set -eu
arch=$1 folder=$2 action=$3
shift 3

keyring=/usr/share/keyrings/debian-archive-keyring.gpg
if ! command -v apt-get >/dev/null || [ ! -f $keyring ]; then
    echo "error: missing: apt and debian-archive-keyring; a Debian container has both" >&2
    exit 1
fi
# shellcheck disable=SC2016 # apt expands it
mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --no-release-info --format '$(REPO_URI)' |
    grep -m1 '/debian/$' || true)}
if [ -z "$mirror" ]; then
    echo "error: apt's sources name no mirror of Debian; set DEBIAN_MIRROR to one" >&2
    exit 1
fi

state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
mkdir -p "$state/lists/partial" "$state/archives/partial" "$folder"
folder=$(realpath "$folder")
[ "$action" = source ] && kind=deb-src || kind=deb
echo "$kind [signed-by=$keyring] $mirror bookworm ${DEBIAN_COMPONENT:-main}" >"$state/sources.list"
apt() {
    apt-get -qq -o "APT::Architecture=$arch" -o "APT::Architectures=$arch" \
        -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none -o Debug::NoLocking=true \
        -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o "Dir::State::Lists=$state/lists" -o Dir::State::Status=/dev/null \
        -o "Dir::Cache=$state" "$@" >/dev/null
}

cd "$state/archives"
apt update --error-on=any
apt "$action" --download-only --no-install-recommends "$@"
if [ "$action" = source ]; then
    for package; do
        mkdir -p "$folder/$package"
        rm -f ./*.asc
        tar -xf "$package"_*.orig.tar.* --strip-components=1 -C "$folder/$package"
        tar -xf "$package"_*.debian.tar.* -C "$folder/$package" debian/copyright
    done
    exit
fi
for package in *.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink --no-same-owner -C "$folder"
done
