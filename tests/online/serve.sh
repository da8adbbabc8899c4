#!/bin/sh
# Usage: serve.sh FOLDER
# Serves, on the loopback address and until it is ended: a registry with an image and a feature on
# port 5871, an npm registry on 5872, Debian packages on 5873, and TLS on 5874, whose authority is
# FOLDER/authority.pem. It writes FOLDER/ready once all of them are filled.
set -eu
here=$(dirname "$(realpath "$0")")
"$here/prepare.sh" "$1"
cd "$1"
rm -rf ready made web/held.log
mkdir -p made web
trap 'kill $servers; wait' EXIT
trap 'exit 0' HUP INT TERM
servers=
export no_proxy='*'

make_certificates() {
    openssl req -x509 -newkey rsa:2048 -nodes -days 3650 -subj /CN=authority -keyout authority.key -out authority.pem
    openssl req -x509 -newkey rsa:2048 -nodes -days 3650 -subj /CN=server -keyout server.key -out server.pem \
        -CA authority.pem -CAkey authority.key -addext basicConstraints=CA:FALSE \
        -addext subjectAltName=DNS:api.ranges.test
}

make_debian_package() {
    mkdir -p made/deb/DEBIAN made/deb/usr/bin
    printf 'Package: greeter\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: greets\n' >made/deb/DEBIAN/control
    printf '#!/bin/sh\necho from apt\n' >made/deb/usr/bin/greeter
    chmod -R 755 made/deb
    dpkg-deb --root-owner-group --build made/deb web/greeter.deb
    (cd web && dpkg-scanpackages . >Packages)
}

publish_to_npm() {
    mkdir made/npm
    echo '{"name": "greeting", "version": "1.0.0", "bin": {"greeting": "greeting.sh"}}' >made/npm/package.json
    printf '#!/bin/sh\necho from npm\n' >made/npm/greeting.sh
    npm publish ./made/npm --registry http://127.0.0.1:5872 --//127.0.0.1:5872/:_authToken=none
}

# Takes a file, and prints its descriptor's digest and size.
push_blob() {
    digest=sha256:$(sha256sum <"$1" | cut -c 1-64)
    place=$(curl -fsS -X POST -o /dev/null -w '%header{location}' http://127.0.0.1:5871/v2/features/greet/blobs/uploads/)
    curl -fsS -T "$1" "$place&digest=$digest"
    echo "\"digest\": \"$digest\", \"size\": $(wc -c <"$1")"
}

push_feature() {
    tar -C "$here/feature" --sort=name --mtime=@0 --owner=0 --group=0 -cf made/feature.tar .
    echo '{}' >made/config
    jq --rawfile own "$here/feature/devcontainer-feature.json" '.annotations["dev.containers.metadata"] = $own' >made/manifest <<END
{"schemaVersion": 2, "mediaType": "application/vnd.oci.image.manifest.v1+json",
 "config": {"mediaType": "application/vnd.devcontainers", $(push_blob made/config)},
 "layers": [{"mediaType": "application/vnd.devcontainers.layer.v1+tar", $(push_blob made/feature.tar),
             "annotations": {"org.opencontainers.image.title": "devcontainer-feature-greet.tgz"}}]}
END
    curl -fsS -T made/manifest -H 'Content-Type: application/vnd.oci.image.manifest.v1+json' \
        http://127.0.0.1:5871/v2/features/greet/manifests/1
}

[ -e server.pem ] || make_certificates
make_debian_package
echo '{"hooks": ["192.30.252.0/22"], "api": ["143.55.64.0/20", "2a0a:a440::/29"]}' >web/meta
echo "{version: 0.1, log: {level: error}, http: {addr: '127.0.0.1:5871'}, storage: {filesystem: {rootdirectory: '$PWD/images'}}}" >made/registry.yaml
echo "{storage: ./packages, web: {enable: false}, packages: {'**': {access: \$all, publish: \$all}}}" >made/verdaccio.yaml
env -i docker-registry serve made/registry.yaml &
servers="$servers $!"
node node_modules/.bin/verdaccio --config made/verdaccio.yaml --listen 127.0.0.1:5872 &
servers="$servers $!"
(cd web && exec python3 "$here/web.py" 5873) &
servers="$servers $!"
(cd web && exec python3 "$here/web.py" 5874 ../server.pem ../server.key) &
servers="$servers $!"
for port in 5871 5872 5873; do
    curl -s -o /dev/null --retry 60 --retry-delay 1 --retry-all-errors "http://127.0.0.1:$port/"
done
[ -e pushed ] || skopeo --insecure-policy copy --quiet --dest-no-creds --dest-tls-verify=false tarball:base.tar docker://127.0.0.1:5871/base:1
touch pushed
push_feature
publish_to_npm
touch ready
wait
