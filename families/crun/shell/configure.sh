# shellcheck shell=sh disable=SC1083
# Passes the default configuration through the settings, which are jq filters.
jq -L /usr/local/lib 'include "oci"; start("{workspace}"; {entry}) | {project} | {mounts} | {identity} | {privileges} | {processes} | {network} | {limits} | {environment}' \
    {spec} >/var/lib/bundle/config.json
