#!/bin/sh
# Gives $XREPRO_CURE, which is compiler flags, only to the functions that $XREPRO_VARIANTS/chosen lists.
# Each source is compiled both ways, once for all the builds that share that folder, and the assembly is spliced.
: "${action=}"
# shellcheck source=/dev/null
. "$XREPRO_TRAITS/each_source/sources.sh"
uncured=$action
[ -z "${XREPRO_VARIANTS-}" ] || ! has_plain_sources || action=compile_spliced

compile_spliced() { with_sources_rewritten splice .s "$uncured" "$@"; }

splice() {
    source=$1 spliced=$2
    shift 2
    compile_alone "$source" "$spliced.i" '-w -g0 -E' "$@" || return
    # A Python build names a new temporary folder with -I each time, and the preprocessor has done with those.
    digest=$({ echo "$PWD $*" | sed 's/ -I[^ ]*//g' && cat "$spliced.i"; } | md5sum)
    # Sources in two folders can share a name, and a folder's path can change from one build to the next.
    unit="${source##*/} $(md5sum <"$source" | cut -c -12)" kept=$XREPRO_VARIANTS/${digest%% *}
    if [ ! -f "$kept.cured" ]; then
        flags="-w -S -g1 -fno-lto $XREPRO_KEEP_APART"
        compile_alone "$source" "$spliced.plain" "$flags" "$@" &
        compile_alone "$source" "$spliced.cured" "$flags $XREPRO_CURE" "$@" && wait $! || return
        LC_ALL=C awk -v unit="$unit" -v folder="$PWD" -f "$XREPRO_TRAITS/one_function/differences.awk" \
            "$spliced.plain" "$spliced.cured" >"$kept.differences"
        mv "$spliced.plain" "$kept.plain" && mv "$spliced.cured" "$kept.cured"
    fi
    cat "$kept.differences" >>"${XREPRO_COMMANDS:-/dev/null}"
    LC_ALL=C awk -v unit="$unit" -f "$XREPRO_TRAITS/one_function/splice.awk" "$XREPRO_VARIANTS/chosen" \
        pass=1 "$kept.plain" pass=2 "$kept.cured" pass=3 "$kept.plain" pass=4 "$kept.cured" >"$spliced"
}
