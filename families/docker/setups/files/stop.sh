#!/bin/sh
# Usage: stop.sh [interrupt]
# Stops every dev container and every service of Compose, or passes an interrupt on to what
# `docker compose run` has started. The engine is asked directly, since an emulator takes seconds
# over each start of its client.
engine() {
    curl --silent --unix-socket /run/docker.sock "$@"
}

labelled() {
    engine --get --data-urlencode "filters={\"label\":[\"$1\"]}" http://engine/containers/json |
        grep -Eo '[[,][{]"Id":"[0-9a-f]{64}"' | cut -d '"' -f 4
}

if [ "${1:-}" = interrupt ]; then
    for id in $(labelled com.docker.compose.oneoff=True); do
        engine --data '' "http://engine/containers/$id/kill?signal=INT" >&2
        engine --max-time 15 --data '' "http://engine/containers/$id/wait" >/dev/null
    done
    exit
fi
for id in $(labelled devcontainer.local_folder; labelled com.docker.compose.oneoff=False); do
    engine --data '' "http://engine/containers/$id/stop?t=0" >&2
done
