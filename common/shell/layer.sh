# shellcheck shell=sh
# Usage: layer FILE [COMMAND]...
# Writes what the command prints to the file, unless that exists or there is no command.
layer() { target=$1; shift; [ $# -eq 0 ] || [ -e "$target" ] || { mkdir -p "${target%/*}"; "$@" >"$target"; }; }
