# shellcheck shell=sh disable=SC1083,SC1091,SC2086,SC2164
# Takes the scan's variables, and changes to the set-up's folder.
. /etc/scan/variables && export SANDSIEVE_TOP=$PWD && cd {from}
