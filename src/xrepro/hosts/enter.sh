#!/bin/sh
# Runs in a new user and mount namespace, and prepares what bubblewrap cannot:
#   enter.sh STAGE SIZE [binfmt EMULATOR RULE | loader RULE - | overlay FOLDER NAME | copy FOLDER NAME | open FILE 9]... -- COMMAND...
# STAGE gets a tmpfs that holds all that the job may write and need not keep.
set -eu
mount -n -t tmpfs -o "size=$2,mode=755" xrepro "$1"
cd "$1"
mkdir -p tmp/home var-tmp shm binfmt
chmod 1777 tmp var-tmp shm
shift 2
# When root starts the job, its user owns the devices that bubblewrap lends it, and could change their modes.
# shellcheck disable=SC3067 # dash and BusyBox have -O
[ ! -O /dev/null ] || mount -n -o remount,bind,ro /dev 2>/dev/null || true

# Keeps modes, but not owners or access lists, which may name users that this namespace lacks.
copy() (
    umask 0
    cp -dR --preserve=timestamps,links "$1/." "$2"
)

# Links stand in for the real paths, which may hold the commas and colons that these options split at.
while [ "$1" != -- ]; do
    case $1 in
    binfmt)
        ln -s "$2" qemu
        mount -n -t binfmt_misc binfmt_misc binfmt
        printf %s "$3" >binfmt/register
        ;;
    loader)
        [ -e binfmt/register ] || mount -n -t binfmt_misc binfmt_misc binfmt
        printf %s "$2" >binfmt/register
        ;;
    overlay)
        ln -s "$2" "$3.lower"
        mkdir "$3" "$3.upper" "$3.work"
        # Over another overlay, as in a container, /proc gives wrong paths for mapped files, and no stack can be read.
        if [ "$(stat -f -c %T "$2")" = overlayfs ] || ! mount -n -t overlay \
            -o "userxattr,lowerdir=$3.lower,upperdir=$3.upper,workdir=$3.work" overlay "$3" 2>/dev/null; then
            copy "$2" "$3"
        fi
        ;;
    open)
        exec 9<"$2"
        ;;
    copy)
        copy "$2" "$3"
        ;;
    esac
    shift 3
done
shift
exec "$@"
