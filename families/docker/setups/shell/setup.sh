# shellcheck shell=sh disable=SC1083
# Makes the stand-in image, and runs Docker and Compose once.
usermod --append --groups docker dev
/opt/sandsieve/base-image.sh {users} | docker import - localhost/sandsieve-base
sync && echo 1 >/proc/sys/vm/drop_caches
docker run --rm localhost/sandsieve-base sleep 0
docker compose version
