# shellcheck shell=sh disable=SC1083
# Gives the workspace a script that does nothing, unless an earlier launch has.
[ -e {workspace}/start.sh ] || echo '#!/bin/sh' | install -o dev -g dev /dev/stdin {workspace}/start.sh
