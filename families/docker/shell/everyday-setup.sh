# shellcheck shell=sh
# Makes the proxy's image, and a small one in the place of the sandbox's. Runs Docker and Compose once.
usermod --append --groups docker dev
/opt/sandsieve/base-image.sh node | docker import - node:22-trixie
/opt/sandsieve/proxy-image.sh
/opt/sandsieve/trust.sh
sync && echo 1 >/proc/sys/vm/drop_caches
docker run --rm node:22-trixie sleep 0
docker compose version
