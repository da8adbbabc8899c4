# shellcheck shell=sh
# Loads the archive that was given with --image.
loaded=$(docker load --quiet --input /var/cache/sandsieve/image.tar)
docker tag "${loaded##* }" own-image
