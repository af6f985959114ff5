#!/bin/sh
# Usage: demo.sh EXECUTABLE
# Checks the broken example, then the fixed one, and fails unless each comes out as it should.
set -eu
torchready=$(realpath "$1")
cd "$(dirname "$0")/../examples"

check() {
    echo "\$ torchready check $1"
    status=0
    "$torchready" check "$1" || status=$?
    echo
    [ "$status" = "$2" ]
}

check spark-broken 1
check spark-fixed 0
