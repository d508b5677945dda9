#!/bin/sh
# Compiles each source by way of LLVM's text, in which instrument.awk adds the calls of events.c.
: "${action=}"
[ -d "$XREPRO_TRAITS/each_source" ] || return 0 # the trace is of another language
# shellcheck source=/dev/null
. "$XREPRO_TRAITS/each_source/sources.sh"
untraced=$action
! has_plain_sources || action=compile_traced

compile_traced() { with_sources_rewritten instrument .ll "$untraced" "$@"; }

instrument() {
    source=$1 traced=$2
    shift 2
    compile_alone "$source" "$traced.plain" '-w -S -emit-llvm -gline-tables-only -Xclang -disable-llvm-passes' "$@" &&
        LC_ALL=C awk -f "$XREPRO_TRAITS/value_trace/instrument.awk" "$traced.plain" "$traced.plain" >"$traced"
}
