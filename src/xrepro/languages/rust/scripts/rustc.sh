#!/usr/bin/env bash
# Stands in for rustc and rustdoc, so that the cell's profile wins: of two options, the later one counts.
# cargo calls it as xrepro-rustc, and names no target for build scripts and macros, which run on the builder.
: "${kit=}" "${private=}" "${real=}" "${target=}"
name=${0##*/}
find_real "${name#xrepro-}"
[[ -z ${XREPRO_ONLY_FETCHED-} || ${CARGO_MANIFEST_DIR:-$XREPRO_CRATES/} == "$XREPRO_CRATES"/* ]] || exit 1

# Where for_cell.sh has made a second copy of a macro, code for the cell gets that one.
take_macros_for_cell() {
    local at path copy
    for at in "${!arguments[@]}"; do
        path=${arguments[at]#*=}
        case ${arguments[at]} in
        dependency=*) [[ ! -d $path/for-cell ]] || arguments+=(-L "dependency=$path/for-cell") ;;
        *=*/lib*.so | *=*/lib*.dylib)
            copy=${path%/*}/for-cell/${path##*/}
            [[ ! -f $copy ]] || arguments[at]=${arguments[at]%%=*}=$copy
            copy=${path##*/lib} copy=${path%/*}/for-cell/${copy%.*}.errors
            [[ ! -f $copy ]] || { tee ${XREPRO_LOGS:+-a "$XREPRO_LOGS/cannot-model"} <"$copy" >&2; exit 1; }
            ;;
        esac
    done
}

arguments=() has_target='' forced=$XREPRO_RUSTFLAGS has_harness='' folder='' crate='' suffix='' through=()
[[ $name != xrepro-* || $* != *"/${CARGO_BUILD_TARGET-}/debug/"* ]] || forced=$XREPRO_DEV_RUSTFLAGS
while (($#)); do
    case "$1 ${2-}" in
    --target[=\ ]*) has_target=1 ;;
    "--test "*) has_harness=1 ;;
    "--out-dir "*) folder=$2 ;;
    "-o "*) folder=$(dirname "$2") ;;
    "--crate-name "*) crate=$2 ;;
    "-C extra-filename="*) suffix=${2#*=} ;;
    "-C target-cpu=native" | "--codegen target-cpu=native") shift 2 && set -- -Ctarget-cpu=native "$@" && continue ;;
    "-Ctarget-cpu=native "* | "--codegen=target-cpu=native "*)
        [[ -z $XREPRO_NATIVE_CPU ]] || arguments+=("-Ctarget-cpu=$XREPRO_NATIVE_CPU")
        shift && continue
        ;;
    # The cell has one linker.
    "-C linker="* | "-C link-arg"*=-fuse-ld=*) shift 2 && continue ;;
    -Clinker=* | -Clink-arg*=-fuse-ld=*) shift && continue ;;
    "-O "*) [[ $forced != *opt-level* ]] || { shift && continue; } ;;
    "-g "*) shift && continue ;;
    esac
    # A program without the standard library cannot unwind.
    if [[ $1 == *.rs && " ${arguments[*]} $* " == *panic=abort* ]] && grep -qs '^#\[panic_handler' "$1"; then
        forced=${forced/-Cpanic=unwind/}
    fi
    arguments+=("$1")
    shift
done

if [[ -z $has_target && $name == xrepro-* ]]; then
    unset XREPRO_TRAITS
    if [[ -x $private/native/cc ]]; then
        arguments+=("-Clinker=$private/native/cc")
        [[ $name != *rustc || ! -d $folder || ($crate != build_script_* && " ${arguments[*]} " != *" --crate-type proc-macro "*) ]] ||
            through=("$kit/xrepro-rustc-for-cell" "$folder" "$crate$suffix")
    fi
else
    take_macros_for_cell
    [[ -n $has_target ]] || { find_target && arguments+=(--target "$target"); }
    # shellcheck disable=SC2206 # plain words
    arguments+=($forced -Clinker=cc)
fi
[[ $name == *rustdoc || -z ${XREPRO_UNSTABLE_CARGO-} ]] || unset RUSTC_BOOTSTRAP
# shellcheck source=/dev/null
[[ ! -f ${XREPRO_TRAITS-}/rust_values/options.sh ]] || . "$XREPRO_TRAITS/rust_values/options.sh"
if [[ $name == *rustdoc && -n ${XREPRO_RECORD-} ]]; then
    [[ -n $has_target || ! -d $private/native ]] || record builder-doc "$real"
    record doc "$real" "${arguments[@]}"
fi
# cargo's messages do not say which test programs have the standard harness.
if [[ -n $has_harness && -d $folder ]]; then
    : >"$folder/$crate$suffix.libtest"
    # harness.c needs constructors that are given the arguments, and the library of Rust 1.70.
    object=$folder/$crate$suffix.harness.o linking=()
    case "${XREPRO_OS-} ${arguments[*]}" in
    # As a library it comes before the C library, which a static link needs.
    *--target[=\ ]*-linux-gnu*) linking=("-Lnative=$folder" "-lstatic:+verbatim=${object##*/}" "-Clink-arg=-Wl,--wrap=getenv") ;;
    macmodel*--target[=\ ]*-apple-darwin*) linking=("-Clink-arg=$object") ;;
    esac
    if [[ ${#linking[@]} != 0 && $("$real" -V) != "rustc 1."[0-6][0-9].* ]] &&
        tail -n +2 "$kit/xrepro-cargo-harness" | XREPRO_TRAITS='' XREPRO_COMMANDS='' cc -fPIC -c -x c - -o "$object"; then
        arguments+=("${linking[@]}")
    fi
fi
[[ -z ${XREPRO_COMMANDS-} ]] || printf '%s\n' "$real ${arguments[*]}" >>"$XREPRO_COMMANDS"
exec "${through[@]}" "$real" "${arguments[@]}"
