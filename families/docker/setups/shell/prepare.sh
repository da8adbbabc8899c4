# shellcheck shell=sh disable=SC1083,SC2050
# Removes the containers and networks of an earlier launch in another workspace.
[ "$(cat /run/sandsieve/project 2>/dev/null || echo {workspace})" = {workspace} ] ||
    { docker ps --all --quiet | xargs -r docker rm --force; docker network prune --force; }
echo {workspace} >/run/sandsieve/project
