#!/usr/bin/env bash
# Takes the place of a build script of which for_cell.sh has made two copies. cargo may run it for both machines.
[[ $TARGET == "$CARGO_BUILD_TARGET" ]] || exec "${0%/*}/for-builder"
for refusal in "${0%/*}"/for-cell/*.errors; do
    [[ ! -f $refusal ]] || { tee ${XREPRO_LOGS:+-a "$XREPRO_LOGS/cannot-model"} <"$refusal" >&2; exit 1; }
done
for copy in "${0%/*}"/for-cell/build_script_*; do [[ ! -f $copy || ! -x $copy ]] || exec "$copy"; done
exit 1
