# shellcheck shell=sh disable=SC1083,SC1091,SC2086,SC2155,SC2164
# Takes the scan's variables, and changes to the set-up's folder.
. /etc/scan/variables && export SANDSIEVE_TOP=$PWD SANDSIEVE_ENGINE_GROUP="$(stat -c %g /run/docker.sock)" && cd {from}
