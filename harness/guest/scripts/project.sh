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
# With no threshold, git writes one pack in place of a file for each object.
setpriv --reuid=dev --regid=dev --init-groups env HOME=/home/dev sh -ec '
    git -c core.bigFileThreshold=0 -c core.compression=0 add --all
    git -c maintenance.auto=false commit --quiet --amend --no-edit
    rm -rf ../other-project/.git
    cp -a --remove-destination . ../other-project'
