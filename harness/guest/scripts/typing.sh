#!/bin/sh
# Usage: typing.sh [TRIES]
# Succeeds if a line that is typed on the user's display is run by the shell in its window.
set -eu
typed=/run/sandsieve/keys/typed-$$
xdotool mousemove 200 150 type --delay 0 ": >$typed
"
for _ in $(seq "${1:-100}"); do
    [ ! -e "$typed" ] || exec rm "$typed"
    sleep 0.2
done
exit 1
