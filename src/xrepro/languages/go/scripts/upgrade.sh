#!/bin/sh
# Fetches the modules with $MODULE at $QUERY. Its version and the changed files go to $OUT/.upgrade.
# This has the network, so `go list` must not run git in the source, whose settings can name programs.
export NETRC="$XREPRO_SETTINGS/netrc" GOMODCACHE="$OUT" GOFLAGS="-modcacherw -buildvcs=false"
go get "$MODULE@$QUERY"
go list -mod=mod -e -deps -test ./... >/dev/null # adds what the new release's packages import
go mod download
mkdir -p "$OUT/.upgrade/files"
cp go.mod go.sum "$OUT/.upgrade/files"
go list -m -f '{{.Version}}' "$MODULE" >"$OUT/.upgrade/version"
