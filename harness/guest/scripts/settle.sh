#!/bin/sh
# Runs last before the save. Pages of zeros take no room in a saved state, so free memory is wiped.
# It has to be written to: this kernel does not clear a page that is merely allocated.
set -eu
free_mib=$(awk '$1 == "MemFree:" { print int($2 / 1024) }' /proc/meminfo)
mkdir /run/sandsieve/zeros
mount -t tmpfs -o size=100%,huge=always zeros /run/sandsieve/zeros
dd if=/dev/zero of=/run/sandsieve/zeros/fill bs=2M count=$((free_mib > 40 ? (free_mib - 40) / 2 : 0)) \
    status=none
umount /run/sandsieve/zeros
rmdir /run/sandsieve/zeros
