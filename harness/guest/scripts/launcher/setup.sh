#!/bin/sh
# Readies the test VM for a launcher script: shims before the sandboxes' programs, and a stand-in
# for each agent.
set -eu
here=/opt/sandsieve/launcher
mkdir -p /usr/local/lib/scan/shims
for tool in docker podman bwrap firejail; do
    ! command -v $tool >/dev/null || ln -s $here/shim.bash /usr/local/lib/scan/shims/$tool
done
# shellcheck disable=SC2013 # one name a line
for agent in $(cat $here/agents.txt); do
    cp $here/agent.sh "/usr/local/bin/$agent"
done
