#!/bin/sh
# Serves one SSH connection at a time on the serial port. It leaves its unit for the root cgroup, so
# that systemd neither limits nor ends the observer or anything that the observer starts.
set -e
echo $$ >/sys/fs/cgroup/cgroup.procs
# The kernel must never pick the observers when memory runs out.
echo -1000 >/proc/self/oom_score_adj

while :; do
    /opt/sandsieve/bin/port /usr/sbin/sshd -i -e -f /opt/sandsieve/sshd_config || sleep 1
done &
