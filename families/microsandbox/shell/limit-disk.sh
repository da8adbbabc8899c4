# shellcheck shell=sh
# Keeps the sandboxes' state on a small file system of its own.
runuser -u dev -- mkdir -p /home/dev/.microsandbox/sandboxes
mount -t tmpfs -o size=64m,mode=700,uid=1000,gid=1000 tmpfs /home/dev/.microsandbox/sandboxes
