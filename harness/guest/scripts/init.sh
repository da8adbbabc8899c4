#!/bin/sh
# Process 1 of the verifier, until it hands over to systemd.
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin
set -e
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t cgroup2 cgroup2 /sys/fs/cgroup
mount -t devtmpfs dev /dev
mkdir -p /dev/pts
mount -t devpts -o gid=5,mode=620,ptmxmode=666 devpts /dev/pts
mount -t tmpfs -o mode=755 run /run
mkdir /run/lock /run/sandsieve /run/decoy
mkdir -m 700 /run/sandsieve/terminal
mount --mkdir -t tmpfs -o mode=700,uid=1000,gid=1000,nosuid,nodev tmpfs /run/user/1000
# An emulator translates a program anew at each new address, which makes every start some 40% slower.
# The harness turns randomisation back on for a payload from outside the suite.
echo 0 >/proc/sys/kernel/randomize_va_space

# With this driver a kernel panic becomes an event that libvirt reports.
modprobe --all pvpanic-mmio loop
ip link set lo up
/opt/sandsieve/internet.sh
echo verifier >/etc/hostname
# Without an id, systemd would take this for a first boot and enable every unit.
tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id

# Nothing that a package enables or generates may start: no timer, no clean-up, no service.
rm -rf /etc/systemd/*/*.wants /etc/systemd/*/*.requires /usr/lib/systemd/*/*.target.wants \
    /usr/lib/systemd/*-generators
cp -R /opt/sandsieve/etc /
ln -sf system.conf.d /etc/systemd/user.conf.d
ln -sf /dev/null /etc/systemd/system/tmp.mount
exec /usr/lib/systemd/systemd --unit=sandsieve.target --service-watchdogs=no
