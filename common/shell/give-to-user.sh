# shellcheck shell=sh disable=SC1083,SC2043
# Makes the user the owner of those of {folders} that exist.
for folder in {folders}; do [ ! -d "$folder" ] || chown -R dev:dev "$folder"; done
