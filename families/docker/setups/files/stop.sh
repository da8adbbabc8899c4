#!/bin/sh
# Stops every dev container and every service of Compose. The engine is asked directly, since an
# emulator takes seconds over each start of its client.
engine() {
    curl --silent --unix-socket /run/docker.sock "$@"
}
for label in devcontainer.local_folder com.docker.compose.oneoff=False; do
    engine --get --data-urlencode "filters={\"label\":[\"$label\"]}" http://engine/containers/json |
        grep -Eo '[[,][{]"Id":"[0-9a-f]{64}"' | cut -d '"' -f 4 |
        while read -r id; do
            engine --data '' "http://engine/containers/$id/stop?t=0" >&2
        done
done
