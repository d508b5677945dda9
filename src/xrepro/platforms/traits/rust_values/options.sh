#!/usr/bin/env bash
# rustc.sh sources this for a crate that runs in the cell. rustc then writes LLVM's bitcode, and hook.sh does the rest.
: "${real=}"
export XREPRO_REAL_RUSTC=${real%/*}/rustc

# This is for the -Z option alone. A build script that tries a nightly feature must get the usual answer.
[[ ${RUSTC_BOOTSTRAP-} == 1 || $("$real" -V) == *nightly* ]] || arguments+=(-Zallow-features=)
export RUSTC_BOOTSTRAP=1

# Only an optimising rustc says which values are defined, so it is told to optimise and is given no passes.
# The level also decides whether there are assertions, unless an option does.
[[ " ${arguments[*]}" =~ debug[-_]assertions|opt[-_]level=[^0]|\ -O ]] || arguments+=(-Cdebug-assertions=on)
arguments+=(-Copt-level=1 -Cno-prepopulate-passes -Cpasses=name-anon-globals -Zmir-opt-level=0)
arguments+=(-Clinker-plugin-lto -Clto=off -Cembed-bitcode=yes -Cdebuginfo=1 -Csplit-debuginfo=off)
arguments+=(-Csymbol-mangling-version=v0) # whose names need no quotes
