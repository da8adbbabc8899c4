#!/bin/sh
# Puts the copy of the user's project in the workspace, and in the other project beside it, as one
# commit of a fresh repository.
set -eu
archive=/var/cache/sandsieve/project.tar
cd /home/dev/project
mv README.md /run/sandsieve
tar -C / -xpf "$archive"
rm "$archive"
mv --update=none /run/sandsieve/README.md .
rm -f /run/sandsieve/README.md
setpriv --reuid=dev --regid=dev --init-groups env HOME=/home/dev sh -ec '
    git add --all
    git commit --quiet --amend --no-edit
    rm -rf ../other-project/.git
    cp -a --remove-destination . ../other-project'
