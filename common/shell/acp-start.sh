# shellcheck shell=sh
# Says in which folder an agent starts, and then runs the words that follow as env's arguments.
sh -c 'echo "{\"started\": {\"in\": \"$PWD\"}}"; exec "$@"' - env
