#!/bin/sh
# For a trait that must do more than add flags. Its FOLDER/hook.sh keeps `action`, the function that runs the compiler,
# and replaces it with its own. So each hook here runs around those before it. The two that rewrite sources are last,
# since they need the arguments in the positions that arguments.sh noted.
hooks='libcxx rust_values one_function value_trace'
scratch=
: "${reads_stdin=}"

load_hooks() {
    for hook in $hooks; do
        [ -f "$XREPRO_TRAITS/$hook/hook.sh" ] || continue
        if [ -z "$scratch" ]; then
            scratch=$(mktemp -d)
            trap 'rm -rf "$scratch"' EXIT
            [ -z "$reads_stdin" ] || { cat >"$scratch/stdin" && exec <"$scratch/stdin"; }
        fi
        # shellcheck source=/dev/null
        . "$XREPRO_TRAITS/$hook/hook.sh"
    done
}

# Runs an action and returns, so that it can be run again.
attempt() {
    if [ -f "$scratch/stdin" ]; then ("$@") <"$scratch/stdin"; else ("$@"); fi
}

# The same, unseen by the log of commands.
aside() {
    (export XREPRO_COMMANDS='' && attempt "$@")
}

# Fails the compilation, and makes its result `skipped`.
refuse() {
    echo "xrepro: cannot model $1" | tee -a "${XREPRO_LOGS:-${scratch:-/tmp}}/cannot-model" >&2
    exit 1
}
