#!/bin/sh
# Runs runc, after adding the test VM's own authorities to those that the container trusts.
added=/run/sandsieve/authorities.crt
own=/usr/local/share/ca-certificates/sandsieve.crt
all=/usr/local/share/sandsieve-authorities.pem

# A link in the image must not lead the write out of it.
append() {
    case $(realpath -m "$root$2") in "$root"/*) mkdir -p "$root${2%/*}" && cat "$1" >>"$root$2" ;; esac
}

# Node and Python bring lists of their own. A later setting of the image's wins.
name_lists() {
    sed -i "s|\"env\":\[\"|&NODE_EXTRA_CA_CERTS=$own\",\"PIP_CERT=$all\",\"REQUESTS_CA_BUNDLE=$all\",\"|" "$1"
}

trust() {
    root=$(grep -o '"root":{"path":"[^"]*' "$1/config.json")
    root=$(cd "$1" && realpath "${root##*\"}")
    append $added $own
    [ -e "$root$all" ] || append /etc/ssl/certs/ca-certificates.crt $all
    append $added $all
    for list in /etc/ssl/certs/ca-certificates.crt /etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem; do
        [ ! -e "$root$list" ] || append $added $list
    done
    name_lists "$1/config.json"
}

before=
for word; do
    [ ! -s $added ] || case $before in
    --bundle) trust "$word" ;;
    --process) name_lists "$word" ;;
    esac 2>/dev/null
    before=$word
done
exec /usr/local/lib/scan/runc "$@"
