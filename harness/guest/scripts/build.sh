#!/bin/bash
# Usage: build.sh ARCHIVE TITLE
# Runs the build that the archive holds, on the project's files in it, and tells of each step.
set -euo pipefail
export FILES=/var/cache/sandsieve/files NODE_EXTRA_CA_CERTS=/run/sandsieve/authorities.crt
log=/run/sandsieve/build.log progress=/run/sandsieve/progress
[ -p $progress ] || progress=/dev/null
mkdir -p $FILES
tar -C $FILES --no-same-owner -xpf "$1"
rm "$1"
echo "Building $2" >$progress
/opt/sandsieve/grow.sh 24
if ! (cd $FILES && sh -e etc/scan/build) 2>&1 | tee $log |
    sed -Eun 's/^#[0-9]+ (\[[^]]*[0-9]+\/[0-9]+\] [A-Z]+( [A-Za-z][^ ]*)?).*/\1/p' >$progress; then
    echo "Building $2 failed. The last lines:"
    # BuildKit ends with a copy of the failed step's own lines, between two rules.
    grep -Ev '^ *(at |$)' $log | sed -En '/^------$/,/^------$/p; /^ERROR|"outcome"/p' | tail -n 12 | cut -c 1-200 |
        grep . || tail -n 12 $log
    exit 1
fi
rm -r $FILES $log
docker builder prune --all --force >/dev/null 2>&1 || true
