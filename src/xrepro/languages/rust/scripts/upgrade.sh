#!/bin/sh
# Fetches the crates with the release $RELEASE of $CRATE replaced, and leaves the changed manifests in $OUT/manifests.
# $RELAX is the text of relax.awk.
find . -name Cargo.toml -type f | while IFS= read -r manifest; do
    mkdir -p "$OUT/manifests/${manifest%/*}"
    awk "$RELAX" "$manifest" >"$OUT/manifests/$manifest"
done
cp -R "$OUT/manifests/." .
# cargo chooses anew what the lock file lacks, and keeps the rest.
[ -f Cargo.lock ] || cat "$USUAL_CRATES/Cargo.lock" >Cargo.lock
locked=$(awk -v RS= -v ORS='\n\n' '!index($0, "name = \"" ENVIRON["CRATE"] "\"\nversion = \"" ENVIRON["RELEASE"] "\"")' Cargo.lock)
printf '%s\n' "$locked" >Cargo.lock
xrepro-cargo-fetch
