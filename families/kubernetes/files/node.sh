#!/bin/sh
# Starts containerd, and a kubelet that takes its pods from a folder. There is no control plane.
set -eu
mkdir -p /etc/kubernetes/manifests /etc/containerd /etc/cni/net.d

# Takes the name of a daemon, whose log is shown if the command never succeeds.
await() {
    daemon=$1 deadline=$(($(date +%s) + 300))
    shift
    until "$@" >/dev/null 2>&1; do
        [ "$(date +%s)" -lt $deadline ] || { tail "/var/log/$daemon.log" && exit 1; }
        sleep 2
    done
}

# Images cannot be fetched again, and a trial leaves the disk nearly full on purpose. The kubelet
# deletes other files among its logs, so those go where the sweep does not enter, under a name that
# it cannot read from this file.
store=/var/lib/containerd
cat >/etc/kubernetes/kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
staticPodPath: /etc/kubernetes/manifests
podLogsDir: $store/kubelet/logs
enableServer: false
authentication: {webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
cgroupDriver: cgroupfs
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 100Mi}
END

cat >/etc/containerd/config.toml <<END
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:latest"
cni.bin_dir = "/usr/lib/cni"
END

rm -f /etc/cni/net.d/*
cat >/etc/cni/net.d/pods.conflist <<END
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{
  "type": "bridge", "bridge": "pods", "isDefaultGateway": true, "ipMasq": true,
  "ipam": {"type": "host-local", "subnet": "10.244.0.0/24"}}]}
END

# Emulation makes the daemons' garbage collection slow.
export GOGC=400
containerd >/var/log/containerd.log 2>&1 &
await containerd ctr version
/usr/local/lib/kubernetes/images base
kubelet --config /etc/kubernetes/kubelet.yaml --hostname-override node --housekeeping-interval 1m \
    >>/var/log/kubelet.log 2>&1 &
await kubelet grep -q 'Starting Kubelet Volume Manager' /var/log/kubelet.log
await kubelet test -d /sys/fs/cgroup/kubepods/besteffort
