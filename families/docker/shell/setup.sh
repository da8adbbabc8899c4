# shellcheck shell=sh
# Makes the image and the internal network, on which containers cannot reach each other, and runs a first container.
usermod --append --groups docker dev
docker import /usr/share/sandsieve/rootfs.tar debian:latest
docker network create --internal --subnet 172.30.0.0/24 -o com.docker.network.bridge.name=proxied \
    -o com.docker.network.bridge.enable_icc=false proxied
sync && echo 1 >/proc/sys/vm/drop_caches
docker run --rm debian sleep 0
