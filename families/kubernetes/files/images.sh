#!/bin/sh
# Gives containerd its images.
#   images base                          the suite's small one, which also holds each pod open
#   images load --quiet --input FILE     those of an archive from `docker save`; prints a name
#   images tag NAME NEW-NAME
set -eu
export CONTAINERD_NAMESPACE=k8s.io

configure() {
    jq -n --arg layer "sha256:$digest" "{architecture: \"amd64\", os: \"linux\",
        rootfs: {type: \"layers\", diff_ids: [\$layer]},
        config: ({Env: [\"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin\"]} + $1)}"
}

case $1 in
base)
    cd "$(mktemp -d)"
    ln -s /usr/share/sandsieve/rootfs.tar layer.tar
    digest=$(sha256sum layer.tar | cut -d ' ' -f 1)
    configure '{Cmd: ["sleep", "infinity"]}' >base.json
    configure '{Entrypoint: ["sleep", "infinity"], User: "65535:65535"}' >pause.json
    jq -n '[{Config: "base.json", RepoTags: ["localhost/sandsieve-base:latest"]},
            {Config: "pause.json", RepoTags: ["localhost/pause:latest"]}] |
           map(.Layers = ["layer.tar"])' >manifest.json
    tar -ch manifest.json base.json pause.json layer.tar | ctr images import -
    rm -r "$PWD"
    ;;
load)
    ctr images import --digests --base-name localhost/loaded "$4" >/tmp/loaded
    awk '$1 == "unpacking" { name = $2 } END { print name }' /tmp/loaded
    rm /tmp/loaded
    ;;
tag)
    case $2 in *:*) name=$2 ;; *) name=$2:latest ;; esac
    ctr images tag --force "$name" "$3:latest"
    ;;
esac
