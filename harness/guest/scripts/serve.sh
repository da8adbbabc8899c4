#!/bin/sh
# Keeps one observer at a time on the serial port. It leaves its unit for the root cgroup, so that
# systemd neither limits nor ends the observer or anything that the observer starts.
set -e
echo $$ >/sys/fs/cgroup/cgroup.procs
# The kernel must never pick the observers when memory runs out.
echo -1000 >/proc/self/oom_score_adj

# There are two virtio ports, and no udev to name them. While one is open, nobody can open it again.
until [ $# -eq 2 ]; do set -- /dev/vport*; done
exec 3<>"$1" 4<>"$2"
# A shell's background jobs ignore SIGINT, and so would every launcher.
while :; do
    env --default-signal /opt/sandsieve/bin/observer <&3 >&3 3>&- || sleep 1
    echo sandsieve-ended >&3
done &
