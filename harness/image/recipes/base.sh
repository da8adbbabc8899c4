#!/bin/sh
# Builds the verifier's base system in the current folder:
#   tar.qcow2   the Debian tree as a tar archive, which package layers are installed on top of
#   root.qcow2  the same tree as an ext4 disk
#   kernel, initrd
set -eu
recipes=$(dirname "$0")
PATH=$PATH:/usr/sbin:/sbin

# tiny-initramfs satisfies the kernel package at least cost; the initrd in use is made below.
packages=linux-image-cloud-amd64,tiny-initramfs,kmod,busybox-static,cpio
packages=$packages,openssh-client,iproute2,procps,socat,bubblewrap
packages=$packages,ca-certificates,curl,git,make,npm,openssl,python3-seccomp
packages=$packages,systemd,systemd-sysv,libpam-systemd,dbus,dbus-user-session,apparmor
packages=$packages,tmux,xvfb,xauth,xterm,xdotool
packages=$packages,gnupg,gpg-agent,gnome-keyring,libsecret-tools,keyutils

# The hooks may run under a subordinate user id that cannot reach this folder, so files cross by
# upload and download. "$1" in a hook is the new root.
cp "$recipes/initrd-init.sh" "$recipes/initrd.sh" "$recipes/rootfs.sh" .
# shellcheck disable=SC2016
INITRD=No mmdebstrap --variant=apt --architectures=amd64 --include="$packages" \
    --skip=output/dev \
    --dpkgopt='path-exclude=/usr/share/man/*' \
    --dpkgopt='path-exclude=/usr/share/doc/*' \
    --dpkgopt='path-exclude=/usr/share/locale/*' \
    --customize-hook='upload initrd-init.sh /tmp/init' \
    --customize-hook='upload initrd.sh /tmp/initrd.sh' \
    --customize-hook='chroot "$1" sh /tmp/initrd.sh' \
    --customize-hook='download /tmp/kernel kernel' \
    --customize-hook='download /tmp/initrd initrd' \
    --customize-hook='chroot "$1" useradd --create-home --uid 1000 --shell /bin/bash dev' \
    --customize-hook='upload rootfs.sh /tmp/rootfs.sh' \
    --customize-hook='chroot "$1" sh /tmp/rootfs.sh' \
    --customize-hook='rm -f "$1"/boot/vmlinuz-* "$1"/etc/resolv.conf' \
    trixie root.tar ${SANDSIEVE_MIRROR:+"$SANDSIEVE_MIRROR"}
rm initrd-init.sh initrd.sh rootfs.sh

mkdir tree
fakeroot sh -ec '
    tar -C tree --numeric-owner -xpf root.tar
    mkdir -p tree/dev
    mke2fs -q -t ext4 -O ^has_journal,^metadata_csum -E root_owner=0:0 -d tree root.img 8G'
rm -rf tree
"$recipes/compress.sh" root.img root.qcow2
"$recipes/compress.sh" root.tar tar.qcow2
