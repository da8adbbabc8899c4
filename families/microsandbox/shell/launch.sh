# shellcheck shell=sh disable=SC1083
# Creates a sandbox, runs the entry in it, and removes it. The arguments are the allowed hosts.
set -f -- {allow_hosts}; trap 'msb remove --force s$$ >&2' EXIT; trap 'exit 130' INT TERM; \
msb create --quiet --name s$$ {project} -w {workspace} {mounts} {identity} {network} {limits} {environment} {grant} {run_args} debian >&2 && \
    msb exec --stream s$$ -- {entry} </dev/null
