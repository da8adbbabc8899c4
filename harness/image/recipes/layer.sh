#!/bin/sh
# Usage: layer.sh BASE_TAR_DISK PACKAGE...
# Installs Debian packages on the base system and writes what that changed to ./layer.tar.
set -eu
qemu-img convert -f qcow2 -O raw "$1" base.tar
shift
PATH=$PATH:/usr/sbin:/sbin

# mmdebstrap installs nothing here: it lends its chroot, which also works for a plain user.
# "$1" in a hook is that root. Packages keep their own modification times, so the change time is
# what tells new files from the base's.
# shellcheck disable=SC2016
INITRD=No PACKAGES="$*" mmdebstrap --variant=custom --architectures=amd64 --format=null \
    --skip=update \
    --setup-hook='tar-in base.tar /' --setup-hook='mkdir -p "$1/dev"' \
    --customize-hook='chroot "$1" sh -ec "apt-get -q update; touch /tmp/stamp
        apt-get -qy --no-install-recommends install $PACKAGES"' \
    --customize-hook='cd "$1" && find etc opt usr var -cnewer tmp/stamp \
        ! -path "var/cache/apt/*" ! -path "var/lib/apt/*" -print0 |
        tar --null --no-recursion --numeric-owner -T - -cf tmp/layer.tar' \
    --customize-hook='download /tmp/layer.tar layer.tar' \
    trixie - ${SANDSIEVE_MIRROR:+"$SANDSIEVE_MIRROR"}
rm base.tar
