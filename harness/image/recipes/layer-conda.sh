#!/bin/sh
# Usage: layer-conda.sh PACKAGE=VERSION...
# Writes the programs of these conda-forge packages to ./layer.tar, under /usr/local/bin.
# This machine's micromamba only fetches and unpacks them, so none of their code runs here.
set -eu
command -v micromamba >/dev/null || {
    echo 'E: micromamba is not installed on this machine; it fetches programs from conda-forge'
    exit 1
}
CONDA_PKGS_DIRS=$PWD/packages micromamba create --yes --download-only --no-deps \
    --root-prefix "$PWD/root" --prefix "$PWD/unused" --platform linux-64 \
    --override-channels --channel conda-forge "$@" >log 2>&1 || {
    sed -E 's/^(error|critical) +libmamba /E: /; s/^ *[^ ]* (.* does not exist.*)/E: \1/' log
    exit 1
}
mkdir -p tree/usr/local/bin
find packages -path '*/info' -prune -o -path 'packages/*/bin/*' ! -type d -exec mv -t tree/usr/local/bin {} +
tar -C tree --numeric-owner --owner 0 --group 0 --mode 'go-w,a+rX,a-s' -cf layer.tar usr/local/bin
rm -rf tree packages root unused log
