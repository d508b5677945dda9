#!/usr/bin/env bash
# Compiles a one-file case: xrepro-rust-program SOURCE OUTPUT LIBS. The last is a C project's, as shell text.
: "${target=}"
source=$1 output=$2 name=${2##*/}
find_target
options=(--crate-name "${name//[^A-Za-z0-9]/_}")

eval "set -- $3"
for word; do
    options+=("-Clink-arg=$word")
    case $word in -L?*) options+=("-Clink-arg=-Wl,-rpath,${word#-L}") ;; /*.so*) options+=("-Clink-arg=-Wl,-rpath,${word%/*}") ;; esac
done

# A Cargo project's libraries and macros go by their names. Its dependencies need an `extern crate`.
for profile in debug release; do
    [[ -n $SRC && -d $SRC/target/$target/$profile ]] || continue
    while IFS= read -r folder; do options+=(-L "$folder"); done < <(
        find "$SRC"/target/{"$target"/,}"$profile" -type f -name 'lib*-*' ! -name '*.[ado]' | sed 's|/[^/]*$||' | sort -u
    )
    for library in "$SRC/target/$profile"/lib*.{rlib,so,dylib}; do
        [[ -f $library && ($library == *.rlib || ! -L $library) ]] || continue
        name=${library##*/lib}
        # rustc.sh knows a macro by its first name.
        for first in "${library%/*}/deps/lib${name%.*}"-*.{so,dylib}; do ! cmp -s "$first" "$library" || library=$first; done
        options+=(--extern "${name%.*}=$library")
    done
    break
done

# compile EDITION. A file in which rustc finds no `main` is one of tests, and $output starts their runner.
compile() {
    local said
    said=$(rustc --edition "$1" "${options[@]}" -o "$output" "$source" 2>&1) && echo "$said" && return
    [[ $'\n'$said == *$'\nerror[E0601]'* ]] || { echo "$said" && return 1; }
    rustc --edition "$1" "${options[@]}" --test -o "$output-tests" "$source" 2>&1 || return
    mkdir -p .cargo-tests
    printf '%s\0' "$PWD" -- harness "$PWD/${output#./}-tests" >.cargo-tests/file.run
    printf '%s\n' '#!/bin/sh' 'UNDER= exec xrepro-tests-cargo' >"$output" # $UNDER is around this script already
    chmod +x "$output"
}

# A lone file does not say which edition it is in.
said=$(compile 2021)
status=$?
((status == 0)) || ! compile 2024 >/dev/null || exit 0
echo "$said" >&2
exit "$status"
