#!/bin/sh
# Gives this machine what a make target needs, and says what it changes: setup.sh python|run|test|slow|machines|bench
set -eu
PATH=$PATH:/usr/sbin:/sbin
here=$(dirname "$0")

as_root() {
    echo "setup: $*"
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "setup: there is no sudo. Run that command as root, and then make again." >&2
        exit 1
    fi
}

install() {
    if ! command -v apt-get >/dev/null; then
        echo "setup: this is not Debian or Ubuntu. Install what you lack of: $*"
        return
    fi
    missing=
    for package; do
        [ "$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    if [ "$(id -u)" != 0 ] && ! command -v sudo >/dev/null; then
        echo "setup: there is no sudo. As root, run: apt-get update && apt-get install$missing" >&2
        exit 1
    fi
    as_root apt-get update -qq || echo "setup: going on with the package lists that could be read"
    # shellcheck disable=SC2086 # a list of words
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing
}

install_list() {
    # shellcheck disable=SC2046 # a list of words
    install $(sed 's/#.*//' "$here/packages-$1"*.txt)
}

can_mount() {
    unshare --user --map-root-user --mount mount -n -t "$1" none /proc 2>/dev/null
}

allow_namespaces() {
    [ "$(sysctl -n "$1" 2>/dev/null)" != "$2" ] || as_root sysctl -w "$1=$3"
}

if [ "$1" = python ]; then
    "${PYTHON:-python3}" -c 'import sys; sys.exit(sys.version_info < (3, 11) and "setup: xrepro needs Python 3.11")'
    "${PYTHON:-python3}" -c 'import ensurepip' 2>/dev/null ||
        install "$("${PYTHON:-python3}" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"
    exit
fi

[ "$(uname)" = Linux ] || exit 0
install_list run
[ "$1" = run ] || install_list test
[ "$1" != machines ] || install_list machines
[ "$1" != bench ] || install_list bench
# Ubuntu has no Firefox ESR.
[ "$1" != slow ] || (install_list slow) || echo "setup: going on without them, so the tests that need them will be skipped" >&2

if ! can_mount tmpfs; then
    allow_namespaces kernel.apparmor_restrict_unprivileged_userns 1 0
    allow_namespaces kernel.unprivileged_userns_clone 0 1
    allow_namespaces user.max_user_namespaces 0 15000
    can_mount tmpfs || echo "setup: user namespaces do not work here, so sandbox cells will be skipped" >&2
fi
# Before Linux 6.7, foreign programs run through the machine's own binfmt_misc entries.
if can_mount tmpfs && ! can_mount binfmt_misc; then
    install qemu-user-static
    [ -e /proc/sys/fs/binfmt_misc/xrepro-mach-o ] ||
        as_root tee /etc/binfmt.d/xrepro-mach-o.conf /proc/sys/fs/binfmt_misc/register <"$here/../src/xrepro/hosts/mach-o.conf" ||
        echo "setup: going on without it, so the Mac model's cells will be skipped" >&2
fi
