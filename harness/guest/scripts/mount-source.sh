#!/bin/sh
# Usage: mount-source.sh PATH [-f|-s|-d]
# Creates a path that a scanned set-up mounts, unless it is there or names a socket or a device. It
# becomes a file with -f, one that is not empty with -s, a folder with -d, and otherwise what its
# name suggests.
set -eu
shape_of() {
    case $1 in
    */.aws/config | */.aws/credentials | */.kube/config | */.ssh/id_*) echo -f && return ;;
    esac
    case ${1##*/} in
    *.sock | *socket) ;;
    *.d) echo -d ;;
    ?*.* | .env* | .*rc) echo -f ;;
    *) echo -d ;;
    esac
}
shape=${2:-$(shape_of "$1")}

make_path() {
    [ ! -e "$1" ] && [ ! -L "$1" ] || return 0
    case $1 in
    /home/dev/* | /run/user/1000/*) user=dev ;;
    *) user=root ;;
    esac
    case $shape in
    -d) runuser -u $user -- mkdir -p "$1" ;;
    -f | -s) runuser -u $user -- install -D -m 644 /dev/null "$1" ;;
    esac
    [ "$shape" != -s ] || echo >"$1"
}

case $1 in
/proc/* | /sys/* | /dev/*) exit ;;
/home/dev/project/*) make_path "/home/dev/other-project/${1#/home/dev/project/}" ;;
esac
make_path "$1"
