#!/bin/sh
# When rustc links a program, this joins the bitcode of all its crates and adds the calls of events.c to it.
: "${action=}" "${has_rlib=}" "${scratch=}"
unlinked=$action
[ -z "$has_rlib" ] || [ -z "${XREPRO_REAL_RUSTC-}" ] || action=link_traced

link_traced() {
    here=$XREPRO_TRAITS/rust_values bitcode=$scratch/bitcode
    sysroot=$("$XREPRO_REAL_RUSTC" --print sysroot) && mkdir "$bitcode" || return
    for argument; do
        shift
        case $argument in
        -Wl,-plugin-opt*) continue ;;
        *.rcgu.o) ! is_bitcode "$argument" || { cp "$argument" "$bitcode" && continue; } ;;
        */rustlib/*) ;;
        *.rlib) take_bitcode "$argument" && argument=$scratch/${argument##*/} ;;
        esac
        set -- "$@" "$argument"
    done
    build_converter &&
        "$scratch/convert" text "$scratch/plain.ll" "$bitcode"/* &&
        LC_ALL=C awk -f "$here/rust.awk" -f "$XREPRO_TRAITS/value_trace/instrument.awk" \
            "$scratch/plain.ll" "$scratch/plain.ll" >"$scratch/traced.ll" &&
        "$scratch/convert" object "$scratch/traced.o" "$scratch/traced.ll" &&
        aside "$unlinked" "$scratch/traced.o" "$@"
}

is_bitcode() { [ "$(head -c 2 "$1")" = BC ]; }

# The copy keeps the rest of the library, such as the C that a build script compiled.
take_bitcode() {
    copy=$scratch/${1##*/}
    cp "$1" "$copy"
    members=$(ar t "$copy" | grep '\.rcgu\.o$')
    # shellcheck disable=SC2086 # plain names
    [ -z "$members" ] || (cd "$bitcode" && ar x "$copy" $members && ar d "$copy" $members)
}

# No other LLVM is sure to read what rustc's own has written.
build_converter() {
    major=$("$XREPRO_REAL_RUSTC" -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')
    for llvm in "$sysroot"/lib/libLLVM*[-.]"$major"[-.]* "$sysroot"/lib/*-linux-*/libLLVM*[-.]"$major"[-.]*; do
        [ ! -f "$llvm" ] || break
    done
    native=/usr/libexec/xrepro/native/cc
    [ -x "$native" ] || native=cc
    XREPRO_TRAITS='' XREPRO_COMMANDS='' "$native" -D_GNU_SOURCE -o "$scratch/convert" "$here/native/convert.c" "$llvm" \
        "-Wl,-rpath,${llvm%/*}" -Wl,--allow-shlib-undefined -ldl
}
