#!/bin/sh
# Usage: devcontainer.sh stop|stay fail|go-on COMMAND [THE CLI'S OPTION]...
# One session with a dev container, which then stops, as when its editor's window is closed.
set -u
at_end=$1 on_failure=$2 command=$3
shift 3
cli=/usr/local/lib/scan/cli.cjs
export PWD
# The engine is asked directly, since an emulator takes seconds over each start of its client.
engine() {
    curl --silent --unix-socket /run/docker.sock "$@"
}
stop() {
    for label in devcontainer.local_folder com.docker.compose.project; do
        engine --get --data-urlencode "filters={\"label\":[\"$label\"]}" http://engine/containers/json |
            grep -Eo '[[,][{]"Id":"[0-9a-f]{64}"' | cut -d '"' -f 4 |
            while read -r id; do
                engine --data '' "http://engine/containers/$id/stop?t=0" >&2
            done
    done
}
[ "$at_end" = stay ] || trap stop EXIT
trap 'exit 130' INT TERM

# Each `up` goes on after the lifecycle command that failed in the one before.
tries=0
until said=$($cli up --workspace-folder . --buildkit never --update-remote-user-uid-default never "$@" 2>&1 </dev/null); do
    case $on_failure:$((tries += 1)):$said in
    go-on:[1-5]:*'"containerId"'*) ;;
    *)
        printf '%s\n' "$said" | grep -v '^ *at ' | tail -n 8 >&2
        exit 1
        ;;
    esac
done
# The container's folder may lie within the workspace, at whose top the payloads work.
# shellcheck disable=SC2016 # for the container's shell
$cli exec --workspace-folder . "$@" sh -c 'until [ -d .sandsieve ] || [ "$PWD" = / ]; do cd ..; done; exec "$0"' "$command"
