#!/bin/sh
# Makes the image of the everyday sandbox's proxy with no registry: the test VM's own Squid, which is
# the package that the image's recipe installs, and the programs that its start script calls.
# Reading the bundle of authorities is slow, so that starts empty, and they are in the folder.
set -eu
programs='/usr/sbin/squid /usr/lib/squid/security_file_certgen /usr/lib/squid/unlinkd'
for program in bash chown cat cp env getent mkdir mv openssl sed setpriv test; do
    programs="$programs /usr/bin/$program"
done
own=$(mktemp -d)
cd "$own"
mkdir -p etc/ssl/certs etc/squid tmp run var/spool/squid
cp /etc/passwd /etc/group /etc/nsswitch.conf /etc/services etc
cp -L /etc/ssl/certs/*.[0-9] etc/ssl/certs
: >etc/ssl/certs/ca-certificates.crt
# shellcheck disable=SC2086
{
    libraries=$(ldd $programs | awk '$2 == "=>" { print "/usr" $3 }')
    printf '%s\n' /bin /lib /lib64 /usr/lib64/* /usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2 \
        /etc/alternatives/squid /usr/lib/ssl/openssl.cnf /etc/ssl/openssl.cnf /etc/squid/errorpage.css \
        /usr/share/squid/errors/templates/* /usr/share/squid/icons $programs $libraries
    realpath $programs $libraries
} | sort -u | sed 's,^/,,' >/run/sandsieve/proxy-files
tar --numeric-owner -c etc tmp run var -C / --no-recursion --files-from /run/sandsieve/proxy-files |
    docker import - localhost/sandbox-proxy
rm -r "$own"
