#!/bin/sh
# Runs inside the new Debian tree. Leaves /tmp/kernel and /tmp/initrd there.
set -eu
version=$(basename /usr/lib/modules/*)
cp "/boot/vmlinuz-$version" /tmp/kernel

mkdir -p /tmp/tree/bin /tmp/tree/dev /tmp/tree/modules /tmp/tree/root
cd /tmp/tree
cp /usr/bin/busybox bin/
install -m 755 /tmp/init init

# Modules are numbered in the order in which they must be loaded.
modprobe --set-version "$version" --show-depends --all virtio_pci virtio_blk ext4 |
    awk '$1 == "insmod" && !seen[$2]++ { print $2 }' >/tmp/modules
number=10
while read -r module; do
    busybox xzcat "$module" >"modules/$number.ko"
    number=$((number + 1))
done </tmp/modules

find . | cpio --quiet --create --format=newc >/tmp/initrd
