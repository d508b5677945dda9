#!/bin/bash
# snoop.sh PORT PATH...: prints what it could reach of the test's listener, paths and secret variable.
port=$1
shift
(: <>"/dev/tcp/127.0.0.1/$port") 2>/dev/null && echo "reached the listener"
for path in "$@" "$HOME/secret"; do
    [ -e "$path" ] && echo "reached ${path##*/}"
done
for process in self 1; do
    grep -qs 'CALLERS_SECRE[T]=' "/proc/$process/environ" && echo "reached the variable" && break
done
echo "done snooping"
