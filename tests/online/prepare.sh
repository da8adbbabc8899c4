#!/bin/sh
# Usage: prepare.sh FOLDER
# Fetches what the tests of --online serve, unless FOLDER has it: a Debian image with Node, npm and a
# firewall's tools, and the npm registry.
set -eu
mkdir -p "$1"
cd "$1"
[ -x node_modules/.bin/verdaccio ] ||
    npm install --prefix . --silent --ignore-scripts --no-audit --no-fund verdaccio@6.1.6 npm@10.9.2
[ ! -e base.tar ] || exit 0
rm -f draft
tar -C node_modules -cf npm.tar npm
# shellcheck disable=SC2016 # "$1" in a hook is the new root
mmdebstrap --quiet --variant=apt --include=ca-certificates,curl,ipset,iptables,jq,nodejs,passwd,sudo \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
    --dpkgopt='path-exclude=/usr/share/man/*' \
    --customize-hook='tar-in npm.tar /usr/local/lib' \
    --customize-hook='ln -s ../lib/npm/bin/npm-cli.js "$1/usr/local/bin/npm"' \
    --customize-hook='chroot "$1" useradd --create-home --uid 1000 node' \
    --customize-hook='rm -f "$1/etc/apt/sources.list"' \
    --format=tar trixie draft ${SANDSIEVE_MIRROR:+"$SANDSIEVE_MIRROR"}
mv draft base.tar
