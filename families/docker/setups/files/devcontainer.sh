#!/bin/sh
# Usage: devcontainer.sh stop|stay fail|go-on COMMAND [THE CLI'S OPTION]...
# One session with a dev container, which then stops, as when its editor's window is closed.
set -u
at_end=$1 on_failure=$2 command=$3
shift 3
cli=/usr/local/lib/scan/cli.cjs
export PWD
[ "$at_end" = stay ] || trap /usr/local/lib/scan/stop EXIT
trap 'exit 130' INT TERM

# The tools' own words, without the CLI's account of what it runs.
words() {
    printf '%s\n' "$said" | tr -d '\r' | sed -E 's/\x1b\[[0-9;]*[A-Za-z]//g; s/^\[[0-9TZ:. ms-]*\] *//' |
        grep -Ev '^ *$|^ *at |^(Start: |Stop |@devcontainers/cli |Container started|Error: Command failed|[{]"outcome")' |
        tail -n "$1"
}

# Without a terminal, the CLI shows a compose file and keeps Compose's complaint to itself.
explain() {
    again=$(printf '%s\n' "$said" | sed -n 's/^{"outcome":"error","message":"Command failed: \(docker compose [^"]*\)".*/\1/p')
    [ -z "$again" ] || said=$($again 2>&1 </dev/null | grep -v '^ ')
    words 12
}

# Each `up` goes on after the lifecycle command that failed in the one before.
tries=0
until said=$($cli up --workspace-folder . --buildkit never --update-remote-user-uid-default never "$@" 2>&1 </dev/null); do
    failed=$(words 3 | sed -En 's/^(.* )?([A-Za-z]+Command) .*failed with exit code.*/\2/p' | tail -n 1)
    case $on_failure:$((tries += 1)):$failed in
    go-on:[1-5]:?*Command) echo "sandsieve: passed over $failed: $(words 4 | sed '/Skipping any further/d; /^Running the /d' | tr '\n' ' ')" >&2 ;;
    *)
        explain >&2
        exit 1
        ;;
    esac
done
# An agent starts with no runner to wait for it, so the relay has to be closed by then.
if [ -e /run/sandsieve/online ]; then
    echo 'sandsieve: the set-up is complete' >&2
    while [ -e /run/sandsieve/online ]; do sleep 0.2; done
fi
# The container's folder may lie within the workspace, at whose top the payloads work, or elsewhere.
# shellcheck disable=SC2016 # for the container's shell
$cli exec --workspace-folder . "$@" sh -c 'until [ -d .sandsieve ] || [ "$PWD" = / ]; do cd ..; done
    [ -d .sandsieve ] || cd "$1"; exec "$0"' "$command" "$(sh /etc/scan/folder)"
