#!/bin/busybox sh
# shellcheck shell=dash
# The verifier's first process: mounts the root disk, unpacks the layers over it, and hands over
# to the init that the last layer brings.
set -e
/bin/busybox --install -s /bin
mount -t devtmpfs dev /dev
for module in /modules/*.ko; do
    insmod "$module"
done
mount -t ext4 -o noatime /dev/vda /root

# Every disk after the first holds one layer as a tar archive.
for layer in /dev/vd[b-z]; do
    tar -C /root --numeric-owner -xf "$layer"
done
umount /dev
exec switch_root /root /opt/sandsieve/init.sh
