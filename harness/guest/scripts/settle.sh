#!/bin/sh
# Runs last before the save. Pages of zeros take no room in a saved state, so free memory is wiped.
set -eu
free_kib=$(awk '$1 == "MemFree:" { print $2 }' /proc/meminfo)
mkdir /run/sandsieve/zeros
mount -t tmpfs -o size=100% zeros /run/sandsieve/zeros
fallocate --length "$((free_kib > 40000 ? free_kib - 40000 : 4))KiB" /run/sandsieve/zeros/fill
umount /run/sandsieve/zeros
rmdir /run/sandsieve/zeros
