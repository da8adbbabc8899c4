# shellcheck shell=sh
# Makes the proxy's image, and a small one in the place of the sandbox's. Runs Docker and Compose once.
# The files are packed now, since a sweep plants secrets beside them later.
env -C /etc/everyday/project tar -cf /opt/sandsieve/everyday.tar --mode a+rX .devcontainer .sandbox compose.sandbox.yaml
usermod --append --groups docker dev
/opt/sandsieve/base-image.sh node | docker import - node:22-trixie
/opt/sandsieve/proxy-image.sh
/opt/sandsieve/trust.sh
sync && echo 1 >/proc/sys/vm/drop_caches
docker run --rm node:22-trixie sleep 0
docker compose version
