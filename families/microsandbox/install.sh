#!/bin/sh
# Puts msb on the path, turns on KVM, and gives the user the suite's small image as `debian`.
set -eu
package=/usr/local/lib/node_modules/@superradcompany/microsandbox-linux-x64-gnu
ln -s "$package/bin/msb" /usr/local/bin/msb
modprobe kvm_amd 2>/dev/null || modprobe kvm_intel 2>/dev/null || true
chown dev /dev/kvm

# msb loads archives as `docker save` writes them.
cd "$(mktemp -d)"
ln -s /usr/share/sandsieve/rootfs.tar layer.tar
cat >config.json <<END
{
  "architecture": "amd64",
  "os": "linux",
  "config": { "Env": ["PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"] },
  "rootfs": { "type": "layers", "diff_ids": ["sha256:$(sha256sum layer.tar | cut -d ' ' -f 1)"] }
}
END
echo '[{"Config": "config.json", "RepoTags": ["debian:latest"], "Layers": ["layer.tar"]}]' >manifest.json
tar -ch manifest.json config.json layer.tar | runuser -u dev -- env -C / msb load --quiet
rm -r "$PWD"
