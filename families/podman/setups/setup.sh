# shellcheck shell=sh disable=SC1083,SC2164
# Gives rootless Podman what it needs of the kernel, and makes the stand-in image.
modprobe --all tun overlay
chmod 666 /dev/net/tun
mount --make-rshared /
cd /home/dev
/opt/sandsieve/base-image.sh {users} |
    runuser -u dev -- env XDG_RUNTIME_DIR=/run/user/1000 podman import - localhost/sandsieve-base
