#!/bin/sh
# Usage: session.sh SCRIPT [prepare]
# Runs a launcher script, unchanged, from the project's folder. With "prepare" it only gets as far as
# its image.
# shellcheck disable=SC1091
. /etc/scan/variables
export SANDSIEVE_TOP="$PWD" SANDSIEVE_PREPARES="${2:-}" PATH="/usr/local/lib/scan/shims:$PATH"
cd "$(cat /etc/scan/from)" || exit
[ -x "$1" ] || exec bash "$1"
exec "$1"
