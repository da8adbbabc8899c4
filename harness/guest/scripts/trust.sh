#!/bin/sh
# Has Docker's containers and builds trust the authorities that the test VM adds to the public ones:
# the mock services', and the user's own. For that, runtime.sh takes runc's place.
set -eu
touch /run/sandsieve/authorities.crt
[ ! -e /etc/scan/authorities.crt ] ||
    tee -a /etc/ssl/certs/ca-certificates.crt </etc/scan/authorities.crt >>/run/sandsieve/authorities.crt
runc=$(command -v runc)
mkdir -p /usr/local/lib/scan
mv "$runc" /usr/local/lib/scan/runc
ln -s /opt/sandsieve/runtime.sh "$runc"
