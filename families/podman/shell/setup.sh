# shellcheck shell=sh disable=SC2164
# Gives rootless Podman what it needs of the kernel, and makes the user's image.
modprobe --all tun overlay
chmod 666 /dev/net/tun
mount --make-rshared /
cd /home/dev
runuser -u dev -- env XDG_RUNTIME_DIR=/run/user/1000 podman import /usr/share/sandsieve/rootfs.tar debian:latest
