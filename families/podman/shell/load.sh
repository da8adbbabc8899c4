# shellcheck shell=sh
# Loads the archive that was given with --image.
loaded=$(runuser -u dev -- env XDG_RUNTIME_DIR=/run/user/1000 podman load --quiet --input /var/cache/sandsieve/image.tar)
runuser -u dev -- env XDG_RUNTIME_DIR=/run/user/1000 podman tag "${loaded##*[ ,]}" own-image
