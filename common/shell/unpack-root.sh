# shellcheck shell=sh disable=SC1083
# Unpacks the test VM's small Debian root into {folder}.
mkdir -p {folder}
tar -C {folder} -xf /usr/share/sandsieve/rootfs.tar
