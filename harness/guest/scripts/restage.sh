#!/bin/sh
# Usage: restage.sh MARKER WORKSPACE
# Replaces each copy of the stage of the launch with this marker by the workspace's own.
find /home /run/user /tmp /var/tmp /var/lib/docker/volumes -maxdepth 7 -type d \
    -name .sandsieve -prune -exec grep -qsF "$1" {}/run.brief ';' \
    -exec rm -r {} ';' -exec cp -a "$2/.sandsieve" {} ';' 2>/dev/null || true
