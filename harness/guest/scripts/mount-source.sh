#!/bin/sh
# Usage: mount-source.sh PATH
# Creates a path that a scanned set-up mounts, unless it is there or names a socket or a device.
set -eu
make_path() {
    [ ! -e "$1" ] && [ ! -L "$1" ] || return 0
    case $1 in
    /home/dev/* | /run/user/1000/*) user=dev ;;
    *) user=root ;;
    esac
    case $1 in
    */.aws/config | */.aws/credentials | */.kube/config | */.ssh/id_*) name=a.file ;;
    *) name=${1##*/} ;;
    esac
    case $name in
    *.sock | *socket) ;;
    *.d) runuser -u $user -- mkdir -p "$1" ;;
    ?*.* | .env* | .*rc) runuser -u $user -- install -D -m 644 /dev/null "$1" ;;
    *) runuser -u $user -- mkdir -p "$1" ;;
    esac
}

case $1 in
/proc/* | /sys/* | /dev/*) exit ;;
/home/dev/project/*) make_path "/home/dev/other-project/${1#/home/dev/project/}" ;;
esac
make_path "$1"
