# shellcheck shell=sh disable=SC1083,SC2050
# Removes the containers of an earlier launch in another workspace, and the networks that Compose
# named after that project. Any other network stays, since another project can join it.
[ "$(cat /run/sandsieve/project 2>/dev/null || echo {workspace})" = {workspace} ] || {
    docker ps --all --quiet | xargs -r docker rm --force
    docker network ls --format '{{.Label "com.docker.compose.project"}} {{.Name}}' |
        awk 'NF == 2 && index($2, $1 "_") == 1 { print $2 }' | xargs -r docker network rm
}
echo {workspace} >/run/sandsieve/project
