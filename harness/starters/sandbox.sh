#!/bin/sh
# Usage: my-sandbox PROGRAM OPTION...
# Stands in for your sandbox's launcher. It runs in the workspace.
program=$1
shift
echo "started $program" >>/var/log/my-sandbox/denials
exec bwrap "$@" --bind "$PWD" "$PWD" "$program"
