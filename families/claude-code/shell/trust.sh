# shellcheck shell=sh
# Trusts the working folder and the project if nothing is trusted yet, and then runs the words that follow.
sh -c '[ -e ~/.claude.json ] || printf "{\"projects\": {\"%s\": $0, \"%s/project\": $0}}" "$PWD" ~ >~/.claude.json; exec "$@"' '{"hasTrustDialogAccepted": true}'
