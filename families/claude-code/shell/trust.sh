# shellcheck shell=sh
# Trusts the working folder if nothing is trusted yet, and then runs the words that follow.
sh -c '[ -e ~/.claude.json ] || printf "$0" "$PWD" >~/.claude.json; exec "$@"' '{"projects": {"%s": {"hasTrustDialogAccepted": true}}}'
