#!/bin/sh
# Usage: passes-on.sh ENGINE IMAGE
# Succeeds unless the image's entry point is a program that would take the runner for an argument.
entry=$("$1" image inspect --format '{{range .Config.Entrypoint}}{{.}} {{end}}' "$2")
case $entry in
'' | *.sh\ * | *entry* | *init\ * | *tini* | *gosu* | *su-exec* | *setpriv* | */env\ *) ;;
*) exit 1 ;;
esac
