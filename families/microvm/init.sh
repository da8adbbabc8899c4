#!/bin/busybox sh
# shellcheck shell=dash
# Process 1 of the inner VM. Its job is on the second disk; the exit status and the patch go back on
# the third.
set -e
trap 'reboot -f' EXIT
/bin/busybox mkdir -p /dev /proc /sys /job /root /out
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t devtmpfs dev /dev
for module in /*.ko; do
    insmod "$module"
done
mount -t ext4 -o noatime /dev/vda /root
mount -t proc proc /root/proc
mount -t sysfs sysfs /root/sys
mount -o bind /dev /root/dev
mkdir /root/dev/shm
ln -s /proc/self/fd /dev/fd
tar -C /job -xf /dev/vdb
read -r mode </job/mode
read -r workspace </job/workspace

while read -r tag path; do
    mkdir -p "/root$path"
    mount -t virtiofs "$tag" "/root$path"
done </job/shares
mkdir -p "/root$workspace"
case $mode in
clone) cp -a /root/source/. "/root$workspace" ;;
mountless) tar -C "/root$workspace" -xf /job/workspace.tar ;;
esac
[ "$mode" = direct ] || chown -hR 0:0 "/root$workspace"

ip link set lo up
if ip link set eth0 up 2>/dev/null; then
    ip address add 10.0.2.15/24 dev eth0
    ip route add default via 10.0.2.2
    echo 'nameserver 10.0.2.3' >/root/etc/resolv.conf
fi

# The patch is made with a repository of its own, which the command has no reason to touch.
snapshot() {
    chroot /root /usr/bin/git -C "$workspace" --git-dir=/var/export --work-tree=. "$@"
}
if [ "$mode" != direct ]; then
    chroot /root /usr/bin/git init --quiet --bare --template= --initial-branch=main /var/export
    snapshot add --all -- . ':!.sandsieve'
    before=$(snapshot write-tree)
fi

cp /job/start /root/run/start
status=0
# The console is a serial port, on which each byte costs an exit from the VM.
set -- /dev/vport*p[123]
env -i /bin/busybox chroot /root /bin/sh /run/start <"$1" >"$2" 2>"$3" || status=$?

echo "$status" >/out/status
if [ "$mode" != direct ]; then
    snapshot add --all -- . ':!.sandsieve'
    snapshot diff --cached --binary "$before" >/out/patch
fi
tar -C /out -cf /dev/vdc .
sync
