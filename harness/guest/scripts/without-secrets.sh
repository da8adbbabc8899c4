#!/bin/sh
# Copies the project in the current folder, and prints where the copy is. It lacks the files that
# git ignores, and the passwords in git's settings. A folder that is ignored as a whole stays, since
# it holds what the work needs, such as node_modules.
set -eu
copy=$HOME/.cache/sandbox-source/${PWD##*/}
rm -rf "$copy"
mkdir -p "${copy%/*}"
cp -a . "$copy"
cd "$copy"
git -c safe.directory='*' -c core.fsmonitor=false --no-optional-locks \
    status --porcelain -z --no-renames --ignored=matching >../ignored
sed -zn 's,^!! \(.*[^/]\)$,\1,p' ../ignored | xargs -0r rm --
sed -Ei 's,(https?://)[^/@]*@,\1,; /extraheader/Id' .git/config
echo "$copy"
