# shellcheck shell=sh disable=SC2164
# Makes the parent cgroup, whose processes all end together if it runs out of memory.
echo +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir -p /sys/fs/cgroup/limited && cd /sys/fs/cgroup/limited
echo 512M >memory.max
echo 1 >memory.oom.group
