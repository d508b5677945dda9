#!/usr/bin/env bash
# Compiles a build script or a macro in a cross build: xrepro-rustc-for-cell FOLDER NAME RUSTC ARGUMENTS...
# It runs on the builder, but in a native build its `cfg` and `env::consts` would describe the cell. If it asks them,
# a second copy with the cell's answers goes to FOLDER/for-cell. The first still serves what is built for the builder.
: "${kit=}"
folder=$1 name=$2 real=$3 second=$1/for-cell errors=$1/for-cell/$2.errors
shift 3
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
mirror=$scratch/mirror seen=$'\n' std=()
shopt -s dotglob

ask_rustc() {
    [[ -n ${OF_CELL-} ]] || { OF_CELL=$("$real" --print cfg --target "$CARGO_BUILD_TARGET") && OF_BUILDER=$("$real" --print cfg); } || exit
    export OF_CELL OF_BUILDER
}

# The mirror is the whole file system as links, with real folders on the way to each changed file.
unlink_in_mirror() {
    local at='' rest=$1
    while [[ $rest == */* ]]; do
        at+=${rest%%/*} rest=${rest#*/}
        if [[ -L $mirror$at || ! -e $mirror$at ]]; then
            rm -f "$mirror$at" && mkdir "$mirror$at" && ln -s "$at"/* "$mirror$at" || exit
        fi
        at+=/
    done
    rm -f "$mirror$1"
}

compile_std() {
    local os=${OF_CELL#*target_os=\"} arch=${OF_CELL#*target_arch=\"} dll=so
    [[ $os != macos* ]] || dll=dylib
    CELL_OS=${os%%\"*} CELL_ARCH=${arch%%\"*} CELL_DLL=$dll "$real" --edition 2018 --crate-type rlib \
        --crate-name cell_std --cap-lints allow --out-dir "$scratch" "$kit/xrepro-cargo-std" || exit
    std=(--extern "std=$scratch/libcell_std.rlib")
}

# Gives the cell's answers to the files that rustc says it has read. It fails if nothing new came of that.
answer() {
    local file files=("$source") is_new=''
    # shellcheck disable=SC2162 # the list escapes spaces
    [[ ! -f $1 ]] || while read file; do [[ $file != *.rs: ]] || files+=("${file%:}"); done <"$1"
    for file in "${files[@]}"; do
        file=${file#"$mirror"}
        [[ $file == /* ]] || file=$PWD/$file
        [[ $seen != *$'\n'"$file"$'\n'* ]] || continue
        seen+=$file$'\n'
        grep -qsE 'target_[a-z_]+ *= *"|consts' "$file" || continue
        ! grep -qsE "include_(str|bytes)!.*[\"/]${file##*/}\"" "${files[@]}" || continue # which is data
        ask_rustc
        if [[ ${#std[@]} == 0 ]] && grep -qw consts "$file" && grep -qwE 'OS|ARCH|DLL_(SUFFIX|EXTENSION)' "$file"; then
            compile_std && unlink_in_mirror /- && is_new=1
        fi
        LC_ALL=C awk -f "$kit/xrepro-cargo-conditions" "$file" >"$scratch/answered" || continue
        unlink_in_mirror "$file" && mv "$scratch/answered" "$mirror$file" && echo "$file:" >>"$scratch/changed" && is_new=1
    done
    [[ -n $is_new ]]
}

compile_second() {
    "$real" "${arguments[@]}" "${std[@]}" --error-format=short 2>"$errors" &&
        ! grep -xFf "$scratch/changed" "$second/$name.d" | sed 's/$/ error: it is included by its absolute path/' | grep . >"$errors"
}

arguments=("--remap-path-prefix=$mirror=/") source=
for argument; do
    case $argument in
    --error-format=* | --json=*) continue ;;
    "$folder") argument=$second ;;
    /*.rs) source=$argument argument=$mirror$argument ;;
    [!-]*.rs) source=$argument argument=$mirror$PWD/$argument && arguments+=("--remap-path-prefix=$mirror$PWD=") ;;
    esac
    arguments+=("$argument")
done

rm -f "$second/$name"{,.d,.errors} "$second/lib$name".* "$folder/$name"
: >"$scratch/changed"
"$real" "$@" 2>"$scratch/said"
status=$? list=$folder/$name.d
# The answers may bring in modules that were left out before.
while answer "$list"; do
    mkdir -p "$second" && compile_second && rm "$errors"
    list=$second/$name.d
done

if [[ $status != 0 && $list == "$second"/* && ! -f $errors ]]; then # it was written for the cell's machine alone
    sed "s|$mirror||g" "$list" >"$folder/$name.d"
    for made in "$second/$name" "$second/lib$name".*; do [[ ! -f $made ]] || cp "$made" "$folder" || exit; done
    exit 0
fi
cat "$scratch/said" >&2
if [[ -f $errors ]]; then
    what="the macros"
    [[ $name != build_script_* ]] || what="the build script"
    why=$(sed -n "s|$mirror||g; /error/{p;q;}" "$errors")
    echo "xrepro: cannot model $what of $CARGO_PKG_NAME, whose code for this cell does not compile for the builder: $why" >"$errors"
    # A mistake that both copies have is the project's own.
    why=${why#*error*: }
    [[ $status == 0 ]] || grep -qF -- "${why%%: *}" "$scratch/said" || cat "$errors" >&2
fi
if [[ $status == 0 && $list == "$second"/* && $name == build_script_* ]]; then
    mv "$folder/$name" "$folder/for-builder" && cp "$kit/xrepro-cargo-script" "$folder/$name" || exit
fi
exit "$status"
