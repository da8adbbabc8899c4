#!/bin/sh
# Runs last before the save, and leaves in memory only what is quicker to restore than to read again.
set -eu
mib() {
    awk -v key="$1:" '$1 == key { print int($2 / 1024) }' /proc/meminfo
}

# A set-up that has unpacked an image leaves hundreds of MiB that no batch reads.
sync
# What a load or a build has freed need not be saved.
[ ! -d /var/cache/sandsieve ] || fstrim --minimum 1M / || true
[ "$(mib Cached)" -lt 100 ] || echo 1 >/proc/sys/vm/drop_caches
# Nearly every batch stages these programs, and one that looks for leftovers walks these folders.
(cd /opt/sandsieve/bin && cat runner bystander files network lifecycle >/dev/null)
find / -xdev \( -path /usr/lib -o -path /usr/share \) -prune -o -size +0 >/dev/null 2>&1 || true

# Pages of zeros take no room in a saved state, so free memory is wiped. It has to be written to: this
# kernel does not clear a page that is merely allocated. The later passes take the scattered pages.
zeros=/run/sandsieve/zeros
reserve=$(cat /proc/sys/vm/min_free_kbytes)
echo 2048 >/proc/sys/vm/min_free_kbytes
mount --mkdir -t tmpfs -o size=100%,huge=always zeros $zeros
for spare in 48 16 16; do
    free=$(mib MemFree)
    dd if=/dev/zero bs=2M count=$((free > spare ? (free - spare) / 2 : 0)) status=none >>$zeros/fill
    mount -o remount,huge=never $zeros
done
umount $zeros
rmdir $zeros
echo "$reserve" >/proc/sys/vm/min_free_kbytes
