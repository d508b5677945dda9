#!/bin/sh
# Stands in for `go`, so that the cell's profile wins and what was compiled earlier is found.
# $XREPRO_GCFLAGS are forced on every package. $XREPRO_GO_CACHES lists read-only build caches, with colons between.
# A diagnosis gives $XREPRO_GO_OWN_FLAGS to those outside the standard library, and may set $XREPRO_GO_TOOLEXEC.
set -f
real=
IFS=:
for folder in $PATH; do
    [ -n "$real" ] || [ ! -x "$folder/go" ] || [ -e "$folder/xrepro-build-go" ] || real=$folder/go
done
[ -n "$real" ] || { echo "go: not found" >&2 && exit 127; }

export XREPRO_NO_MACROS=1   # Go's linker cannot read what -g3 adds to cgo's objects
export GO_TELEMETRY_CHILD=2 # starts no process that outlives the command

[ "${1-}" != -C ] || { cd "$2" && shift 2; } || exit
case ${1-}:${2-} in list:-m | list:-find) exec "$real" "$@" ;; build:* | install:* | list:* | run:* | test:* | vet:*) ;; *) exec "$real" "$@" ;; esac
unset IFS
command=$1
shift
case ${1-} in -C) cd "$2" && shift 2 || exit ;; -C=*) cd "${1#-C=}" && shift || exit ;; esac

# The last of each flag wins, so the project's own get ours at their end.
own=${XREPRO_GO_UNOPTIMISED:+-N -l}${XREPRO_GO_OWN_FLAGS:+ $XREPRO_GO_OWN_FLAGS}
gcflags=${own:+${own# } }${XREPRO_GCFLAGS-} ldflags="-s=false -w=false"
for flag in ${GOFLAGS-}; do
    case $flag in -gcflags=* | -ldflags=*) set -- "$flag" "$@" ;; esac
done
pending='' ended=
for argument; do
    shift
    [ -z "$pending" ] || argument=$pending=$argument pending=
    case $ended$argument in
    -args | --) ended=1 ;;
    -gcflags | --gcflags | -ldflags | --ldflags) pending=$argument && continue ;;
    -gcflags=* | --gcflags=*) argument="$argument ${gcflags:-${XREPRO_GO_OPTIMISE:+-N=0 -l=0}}" ;;
    -ldflags=* | --ldflags=*) argument="$argument $ldflags" ;;
    -trimpath | --trimpath | -trimpath=*) continue ;; # which would hide the source from stacks
    esac
    set -- "$@" "$argument"
done
[ -z "$own" ] || set -- "-gcflags=std=${XREPRO_GCFLAGS-}" "$@" # which is compiled already
[ -z "${XREPRO_GO_TOOLEXEC-}" ] || set -- "-toolexec=$XREPRO_GO_TOOLEXEC" "$@"
set -- "$command" -p="${XREPRO_JOBS:-1}" -trimpath=false ${gcflags:+"-gcflags=all=$gcflags"} "-ldflags=all=$ldflags" "$@"
[ -z "${XREPRO_COMMANDS-}" ] || printf 'go %s\n' "$*" >>"$XREPRO_COMMANDS"

# Go takes one cache and writes to it. So it gets a new one with links to the others' entries, and what it adds is kept.
kept=${XREPRO_GO_CACHE:-${SRC:+$SRC/../go-cache}}
GOCACHE=$(mktemp -d) || exit
export GOCACHE
IFS=:
for cache in ${XREPRO_GO_CACHES-} $kept; do
    [ ! -d "$cache" ] || cp -Rns "$cache/." "$GOCACHE" 2>/dev/null || cp -Rn "$cache/." "$GOCACHE"
done
date +%s >"$GOCACHE/trim.txt" # or Go would drop the entries that are a few days old
"$real" "$@"
status=$?
if [ -n "$kept" ] && mkdir -p "$kept" 2>/dev/null; then
    find "$GOCACHE" \( -type l -o -name trim.txt \) -delete
    cp -Rn "$GOCACHE/." "$kept"
fi
rm -rf "$GOCACHE"
exit "$status"
