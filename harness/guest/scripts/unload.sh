#!/bin/sh
# Unpacks the archive that the host has put behind the last disk, whose layer the boot has used.
# The driver learns a disk's size only when it is bound.
set -eu
driver=/sys/bus/virtio/drivers/virtio_blk
last=0
for device in /sys/bus/virtio/devices/*; do
    read -r kind <"$device/device"
    [ "$kind" != 0x0002 ] || [ "${device##*/virtio}" -lt "$last" ] || last=${device##*/virtio}
done
disk=virtio$last
[ ! -e "$driver/$disk" ] || echo "$disk" >$driver/unbind
echo "$disk" >$driver/bind
set -- "$driver/$disk"/block/*
# An engine unpacks an image's archive once more before it stores the layers.
gib=$(($(cat "$1/size") >> 21))
[ $gib -eq 0 ] || /opt/sandsieve/grow.sh $((4 * gib + 8))
tar -C / --numeric-owner --keep-directory-symlink -xpf "/dev/${1##*/}"
echo "$disk" >$driver/unbind
