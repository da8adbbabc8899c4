# shellcheck shell=sh disable=SC2015
# Starts Docker's daemon, and waits until it answers.
dockerd >/var/log/docker.log 2>&1 &
timeout 300 sh -c "until [ -S /run/docker.sock ]; do sleep 0.2; done" && docker version >/dev/null ||
    { tail /var/log/docker.log; exit 1; }
