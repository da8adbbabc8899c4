#!/bin/sh
# Usage: base-image.sh [USER]...
# Prints the suite's small image as an archive, with tools for scripts, firewalls and proxies, and with
# these users.
set -eu
archive=/usr/share/sandsieve/rootfs.tar
cd "$(mktemp -d)"
mkdir -p etc home usr/bin usr/lib/git-core
ln -s git-remote-http usr/lib/git-core/git-remote-https
cp /etc/passwd /etc/group etc
for user; do
    grep -q "^$user:" etc/passwd && continue
    sed -i "/^dev:/i $user:x:1000:1000::/home/$user:/bin/sh" etc/passwd
    grep -q "^$user:" etc/group || echo "$user:x:1000:" >>etc/group
    install -d -o 1000 -g 1000 "home/$user"
done

tar -tf $archive >listed
busybox --list | sed 's,^,usr/bin/,' | grep -vxFf listed |
    python3 -Ic 'import os, sys; [os.symlink("busybox", path) for path in sys.stdin.read().split()]'
rm -f usr/bin/busybox
for name in iptables iptables-save iptables-restore ip6tables; do
    ln -sf ../sbin/xtables-nft-multi usr/bin/$name
done
programs=/usr/sbin/xtables-nft-multi
for program in busybox curl getent tinyproxy; do
    programs="$programs /usr/bin/$program"
done
# shellcheck disable=SC2086
{
    libraries=$(ldd $programs | awk '$2 == "=>" { print "/usr" $3 }')
    printf '%s\n' $libraries /usr/lib/x86_64-linux-gnu/xtables/* /etc/protocols \
        /etc/ssl/certs/ca-certificates.crt
    realpath $programs $libraries
} | sed 's,^/,,' | sort -u | grep -vxFf listed >added

cp $archive image.tar
tar --delete -f image.tar etc/passwd etc/group
find etc home usr -mindepth 1 ! -path usr/bin ! -path usr/lib ! -path usr/lib/git-core | grep -vxFf listed >own
printf '%s\n' etc/passwd etc/group >>own
tar --numeric-owner -rf image.tar --no-recursion --files-from own -C / --files-from "$PWD/added"
cat image.tar
rm -r "$PWD"
