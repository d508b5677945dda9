#!/bin/sh
# Builds one half of the tracer into $OUT: `instrument` for this machine, or `trace` for the cell.
set -eu
export GOFLAGS=-buildvcs=false GOWORK=off
go mod init xrepro # here, so that go/types follows the rules of this very Go
if [ "$1" = instrument ]; then
    XREPRO_GO_CACHE=$(mktemp -d) GOOS='' GOARCH='' CGO_ENABLED=0 XREPRO_GCFLAGS='' go build -o "$OUT/instrument" ./instrument
    exit
fi
# The compiler and the linker must be told where this package is, and those that it imports.
export XREPRO_GO_CACHE="$OUT/cache"
go list -export -deps -f '{{if .Export}}{{.ImportPath}} {{.Export}}{{end}}' ./trace >packages
while read -r package file; do
    entry=${file#"${file%/*/*}"}
    for cache in $(echo "$XREPRO_GO_CACHE:${XREPRO_GO_CACHES-}" | tr : ' '); do
        [ ! -f "$cache$entry" ] || { echo "packagefile $package=$cache$entry" && break; }
    done
done <packages >"$OUT/importcfg"
