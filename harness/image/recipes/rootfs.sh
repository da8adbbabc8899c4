#!/bin/sh
# Runs inside the new Debian tree. Cuts a small root file system out of it, with a shell, git, make
# and npm, for sandboxes that need an image and have no registry to fetch one from.
set -eu
programs='sh bash env cat cp mv rm mkdir chmod ls id sleep tar sed grep git make node'

staging=$(mktemp -d)
cd "$staging"
mkdir etc root home home/dev var proc sys dev run fixture
mkdir -m 1777 tmp var/tmp
chown dev:dev home/dev
cp /etc/passwd /etc/group /etc/nsswitch.conf /etc/os-release etc

# Debian's npm depends on ten times more modules than it loads, so an install is watched.
echo '{ "scripts": { "postinstall": "true" } }' >fixture/package.json
(cd fixture && HOME=$PWD NODE_DEBUG=module npm install --offline --no-audit >log 2>&1)
modules=$(sed -n 's,.* load "\(/usr/share/[a-z]*/\(@[^/]*/\)\{0\,1\}[^/]*\)/.*,\1,p' fixture/log)
modules="$modules /usr/share/nodejs/node-gyp" # looked for, never loaded
built_in=$(grep -aoh '/usr/share/nodejs/[a-z-]*' /usr/lib/*/libnode.so.*)
links=$(find /usr/share/nodejs -maxdepth 3 -type l)

paths=/usr/lib/git-core/git-remote-http
for program in $programs; do
    paths="$paths /usr/bin/$program"
done
# shellcheck disable=SC2086
{
    libraries=$(ldd $paths | awk '$2 == "=>" { print "/usr" $3 }')
    printf '%s\n' /bin /lib /lib64 /usr/lib64/* /usr/bin/npm /usr/lib/git-core/git \
        /usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2 $paths $libraries $links
    find $modules $built_in
    realpath $paths $libraries
} | sort -u | sed 's,^/,,' >fixture/list

mkdir /usr/share/sandsieve
tar --numeric-owner -cf /usr/share/sandsieve/rootfs.tar etc root home var proc sys dev run tmp \
    -C / --no-recursion --files-from "$staging/fixture/list"
