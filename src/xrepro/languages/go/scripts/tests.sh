#!/bin/sh
# xrepro-tests for Go. Arguments are those of `go test`. With `--compile` first, it only makes the test programs.
# `go test` builds them and says how to start them. They start later, where there may be no go, as in a VM.
# Each process leaves NAME.tests, NAME.log and at its end NAME.status in $XREPRO_LOGS/tests/go, for suite_logs.py.
set -u
programs=${XREPRO_GO_TESTS:-$PWD/.go-tests}
export XREPRO_GO_TESTS="$programs"

# `go test -exec` calls this in the package's folder, in place of its test program.
keep() {
    kept=$programs/$(printf %s "${PWD##*/}" | tr -c 'A-Za-z0-9' -)-$(pwd | cksum | cut -d' ' -f1)
    main=${1%/*}/_testmain.go program=${XREPRO_GO_PROGRAM:-$kept/${1##*/}}
    mkdir -p "$kept" && cp "$1" "$program" || exit
    package=$(sed -n 's/.*testdeps.ImportPath = "\(.*\)"$/\1/p' "$main")
    printf '%s\n' "${package:-command-line-arguments}" "${XREPRO_GO_FOLDER:-$PWD}" "$program" "$XREPRO_GO_VERBOSE" >"$kept.tests"
    sed -nE 's/^[[:space:]]*\{"((Test|Fuzz|Example)[^"]*)",.*/\1/p' "$main" >>"$kept.tests"
    shift
    printf '%s\n' "$@" >"$kept/arguments"
    # With -coverpkg, this names go's files about the packages that the program does not import.
    [ -f "${GOCOVERDIR-}/metafiles.txt" ] || return 0
    grep -o '/[^"]*/covmeta[^"]*' "$GOCOVERDIR/metafiles.txt" | while IFS= read -r file; do
        [ ! -f "$file" ] || cp "$file" "$kept"
    done
    sed "s|/[^\"]*/covmeta|$kept/covmeta|g" "$GOCOVERDIR/metafiles.txt" >"$kept/metafiles.txt"
}

# option NAME ARGUMENTS... prints the value that GOFLAGS or the arguments give to that flag of `go test`.
option() {
    name=$1 value='' before=''
    shift
    for word in ${GOFLAGS-} "$@"; do
        flag=${word#-} flag=${flag#-} flag=${flag#test.}
        if [ "$before" = "$name" ]; then value=$word before='' && continue; fi
        case $word in -args | --args) break ;; -*) before=$flag ;; *) before='' && continue ;; esac
        case $flag in "$name"=*) value=${flag#*=} ;; esac
    done
    printf '%s\n' "$value"
}

# within FOLDER PATH prints where the path leads from the folder.
within() {
    case $2 in /*) printf '%s\n' "$2" ;; *) printf '%s\n' "$1/$2" ;; esac
}

compile_here() {
    rm -rf "$programs"
    mkdir -p "$programs"
    case $(go env GOVERSION) in go1.1[89]*) XREPRO_GO_VERBOSE=true ;; *) XREPRO_GO_VERBOSE=test2json ;; esac
    export XREPRO_GO_VERBOSE
    # The case's own deadline is scaled for emulation, and takes the place of go's ten minutes.
    go test -count=1 -timeout=0 -exec "xrepro-tests-go --keep" "$@" >&2 || exit
    output=$(option outputdir "$@") profile=$(option coverprofile "$@")
    printf '%s\n' "$output" "$profile" >"$programs/files"
    # So far go's profile has its first line, and the packages without tests.
    profile=$(within "${output:-.}" "$profile")
    [ ! -f "$profile" ] || mv "$profile" "$programs/coverage"
}

# Sets $output and $profile. The files that flags ask for go where they are kept, unless their paths are absolute.
find_files() {
    { IFS= read -r output && IFS= read -r profile; } <"$programs/files"
    output=$(within "${logs%/tests/go/*}" "${output:-.}")
    profile=${profile:+$(within "$output" "$profile")}
}

compile() {
    cd "$SRC" || exit
    packages=$(go list -m -f '{{.Dir}}/...') || exit
    before=
    for argument; do
        case $argument in . | ./* | *...) case $before in -run | -skip | -bench | -coverpkg) ;; *) packages= ;; esac ;; esac
        before=$argument
    done
    # The project's options go first, so that the case's win.
    own=$#
    [ ! -f "$BUILD/.xrepro-options" ] || while IFS= read -r option; do set -- "$@" "$option"; done <"$BUILD/.xrepro-options"
    while [ $((own -= 1)) -ge 0 ]; do set -- "$@" "$1" && shift; done
    # shellcheck disable=SC2086 # a project's place has no spaces
    compile_here $packages "$@"
}

# Writes a NAME.tests for each package in each group of $XREPRO_AGAIN.
plan_again() {
    for group in "$XREPRO_AGAIN"/*; do
        for all in "$programs"/*.tests; do
            read -r package <"$all"
            name=${all##*/}
            name=$logs/${name%.tests}.${group##*/}
            grep -F "$package	" "$group" | while IFS='	' read -r suite test; do
                [ "$suite" != "$package" ] || printf '%s\n' "$test"
            done | split -l 1000 - "$name-" # one argument has room for so many names
            for part in "$name"-??; do
                [ ! -f "$part" ] || { head -n 4 "$all" | cat - "$part" >"$part.tests" && rm "$part"; }
            done
        done
    done
}

any_of() {
    printf '^(%s)$' "$(paste -sd '|' -)"
}

# -fuzz writes it into a copy of the source that is thrown away.
keep_fuzz_input() {
    sed -n 's|^ *Failing input written to \(testdata/fuzz/[[:alnum:]_]*/[0-9a-f]*\)$|\1|p' "$job.log" | while read -r input; do
        mkdir -p "$output/${input%/*}" && cp "$input" "$output/$input"
    done
}

run_process() {
    job=$logs/${1%.tests} kept=$programs/${1%%.*} chosen='' skipped='' counters=''
    find_files
    { read -r package && read -r folder && read -r program && read -r verbose; } <"$job.tests"
    set --
    while IFS= read -r argument; do
        case ${XREPRO_AGAIN:+again}$argument in
        again-test.run=*) chosen=1 ;;
        again-test.skip=*) skipped=$argument && continue ;;
        esac
        # The files for coverage were in a folder that go has removed.
        case $argument in
        -test.v=*) continue ;;
        -test.outputdir=*) argument=-test.outputdir=$output ;;
        -test.coverprofile=*) argument=-test.coverprofile=$job.coverage ;;
        -test.gocoverdir=*)
            counters=$(mktemp -d) || exit
            export GOCOVERDIR="$counters"
            [ ! -f "$kept/metafiles.txt" ] || cp "$kept/metafiles.txt" "$counters"
            argument=-test.gocoverdir=$counters
            ;;
        esac
        set -- "$@" "$argument"
    done <"$kept/arguments"
    if [ -n "$chosen" ]; then # the user's -run stays, so the other tests are skipped
        [ "$verbose" = test2json ] || exit 1 # there is no -skip before Go 1.20
        set -- "-test.skip=$(grep -vxFf "$job.tests" "$kept.tests" | any_of)${skipped:+|${skipped#*=}}" "$@"
    elif [ -n "${XREPRO_AGAIN-}" ]; then
        set -- "-test.run=$(tail -n +5 "$job.tests" | any_of)" ${skipped:+"$skipped"} "$@"
    fi
    cd "$folder" || exit
    "$program" "-test.v=$verbose" "$@" >>"$job.log" 2>&1 </dev/null
    status=$?
    echo "$status" >"$job.status"
    [ -z "$counters" ] || rm -rf "$counters"
    case " $*" in *" -test.fuzz="*) keep_fuzz_input ;; esac
    # Go objects to os.Exit(0) in a test, but does not notice C's exit(0).
    [ "$verbose" = test2json ] || mark=^
    [ "$status" = 0 ] && { grep -aq "${mark}PASS\$" "$job.log" || ! grep -aq "$mark=== RUN" "$job.log"; } && exit
    printf 'FAIL\t%s\t%s\n' "$package" "$folder" >"$job.failed"
    exit 1
}

mark=$(printf '\026') # which starts each line of the testing package's own
case ${1-} in
--keep) shift && keep "$@"; exit ;;
--compile) shift && compile "$@"; exit ;;
--compile-here) shift && compile_here "$@"; exit ;;
--process) logs=$2 && run_process "$3" ;;
esac
if [ $# != 0 ] || [ ! -d "$programs" ]; then compile "$@"; fi

set -- "$programs"/*.tests
[ -f "$1" ] || { echo "xrepro-tests: no package has tests" >&2 && exit 77; }
logs=${XREPRO_LOGS:-$PWD}/tests/go/$$
mkdir -p "$logs" && cd "$logs" || exit
# Every test is named first, so that a hang loses none of them.
if [ -n "${XREPRO_AGAIN-}" ]; then plan_again; else cp "$@" .; fi
set -- *.tests
[ -f "$1" ] || exit 0
find_files
mkdir -p "$output" || exit
printf '%s\n' "$@" | xargs -n 1 -P "${XREPRO_JOBS:-1}" xrepro-tests-go --process "$logs"
status=$?
if [ -f "$programs/coverage" ]; then
    { [ -n "${XREPRO_AGAIN-}" ] && [ -f "$profile" ]; } || cat "$programs/coverage" >"$profile" || exit
    for part in ./*.coverage; do [ ! -f "$part" ] || { tail -n +2 "$part" >>"$profile" && rm "$part"; } || exit; done
fi

# The packages that failed come last, where a reader looks.
set --
for log in ./*.log; do
    if [ -f "${log%.log}.failed" ]; then set -- "$@" "$log" "${log%.log}.failed"; else set -- "$log" "$@"; fi
done
LC_ALL=C grep -ahvE "^$mark(=== | *--- (PASS|SKIP))" "$@" | tr -d '\016\017\026' | tail -c 4000000
[ "$status" = 0 ] || exit 1
grep -aqE -e "(^|$mark)--- PASS: " "$@" || { echo "xrepro-tests: no test ran, or every test skipped itself" >&2 && exit 77; }
