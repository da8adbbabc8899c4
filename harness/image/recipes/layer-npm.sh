#!/bin/sh
# Usage: layer-npm.sh PACKAGE@VERSION...
# Unpacks npm packages as a global install under /usr/local, and writes that to ./layer.tar.
# It is this machine's npm that fetches them, so that the user's own registry settings apply. None
# of the packages' code runs here.
set -eu
command -v npm >/dev/null || {
    echo 'E: npm is not installed on this machine'
    exit 1
}
mkdir -p tree/usr/local/bin
npm install --global --prefix "$PWD/tree/usr/local" --ignore-scripts --no-audit --no-fund \
    --no-update-notifier --loglevel error -- "$@" >log 2>&1 || {
    sed -E 's/^npm (error|ERR!) /E: /' log
    exit 1
}
tar -C tree --numeric-owner --owner 0 --group 0 --mode 'go-w,a+rX,a-s' -cf layer.tar \
    usr/local/bin usr/local/lib/node_modules
rm -rf tree log
