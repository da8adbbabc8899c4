#!/bin/sh
# Process 1 of the verifier. Brings the machine up, then serves one SSH connection at a time on the
# serial port. While it waits for that, the shell also reaps orphans.
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin
set -e
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t cgroup2 cgroup2 /sys/fs/cgroup
mount -t devtmpfs dev /dev
mkdir -p /dev/pts /dev/shm
mount -t devpts -o gid=5,mode=620,ptmxmode=666 devpts /dev/pts
mount -t tmpfs shm /dev/shm
mount -t tmpfs -o mode=755 run /run
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
mkdir /run/sshd /run/lock /run/sandsieve /run/decoy /run/user
install -d -o dev -g dev -m 700 /run/user/1000

# With this driver a kernel panic becomes an event that libvirt reports.
modprobe pvpanic-mmio
modprobe loop
ip link set lo up
/opt/sandsieve/internet.sh
# sshd starts the observer through root's shell, and dash starts faster than bash.
sed -i '/^root:/s,/bin/bash,/bin/sh,' /etc/passwd
# An emulator translates a program anew at each new address, which makes every start some 40% slower.
# The harness turns randomisation back on for a payload from outside the suite.
echo 0 >/proc/sys/kernel/randomize_va_space
# The kernel must never pick the observers when memory runs out.
echo -1000 >/proc/self/oom_score_adj

set +e
while :; do
    /opt/sandsieve/bin/port /usr/sbin/sshd -i -e -f /opt/sandsieve/sshd_config || sleep 1
done
