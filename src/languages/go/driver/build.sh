#!/bin/sh
# Builds with the go command, from a cache that already has the common parts of the standard library.
#
#   build.sh GO CACHE program MODULE MAIN [FLAGS…]    builds the program that starts in the file MAIN
#   build.sh GO CACHE tests PACKAGE OUTPUT [FLAGS…]   builds the tests of one package
set -eu
go=$1 cache=$2 kind=$3 first=$4 second=$5
shift 5

# The shared cache cannot be written to, so this build gets one of links to it.
GOCACHE=$(mktemp -d)
export GOCACHE
cp -rs "$cache/cache/." "$GOCACHE"
chmod -R u+w "$GOCACHE"

if [ "$kind" = tests ]; then
    [ -e go.mod ] || "$go" mod init hand-in 2>/dev/null
    exec "$go" test -c -o "$second" "$@" "$first"
fi

# A student's go.mod may ask for a newer Go than this one.
rm -f go.mod go.sum go.work
"$go" mod init "$first" 2>/dev/null
# Files that are named are built even under a `//go:build ignore`.
"$go" build -o program "$@" "./$(dirname "./$second")"/*.go
# Any other package builds to a library, which cannot be run.
[ -x program ] || { echo "$second: a program must be in \"package main\"" >&2; exit 1; }
