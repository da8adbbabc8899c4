#!/bin/sh
# Usage: pod.sh CONTAINER COMMAND <POD.json 3<INPUT
# One session with a pod. The project is copied into its volume `sandsieve`, COMMAND runs in the
# container, and the pod is deleted.
set -eu
container=$1 command=$2
name=sandbox-$$
manifest=/etc/kubernetes/manifests/$name.json
log=/var/log/kubelet.log

pod=$(jq -c --arg name $name --arg container "$container" --arg folder "$PWD" '
    .spec.terminationGracePeriodSeconds = 1 |
    {apiVersion: "v1", kind: "Pod", metadata: (.metadata + {name: $name, namespace: "default"}), spec} |
    (.spec.containers[] | select(.name == $container)).volumeMounts += [{name: "sandsieve", mountPath: $folder}] |
    if any(.spec.volumes[]?; .name == "sandsieve") then . else .spec.volumes += [{name: "sandsieve", emptyDir: {}}] end')

is_there() {
    [ -e "$1" ]
}

# As `kubectl delete` does, it waits until the pod's volumes are gone too, unless it was cancelled.
remove() {
    status=$? tries=0
    rm $manifest
    while is_there /run/containerd/io.containerd.runtime.v2.task/k8s.io/*/init.pid ||
        { [ $status != 130 ] && is_there /var/lib/kubelet/pods/*/; }; do
        [ $((tries += 1)) -lt 120 ] || break
        sleep 1
    done
}

fail_on_error() {
    ! grep -m 1 -E 'Error syncing pod|Could not process manifest|Pod admission denied|SetUp failed' $log >&2
}

: >$log
trap remove EXIT
trap 'exit 130' INT TERM
printf '%s\n' "$pod" >/etc/kubernetes/$name
mv /etc/kubernetes/$name $manifest
until is_there /var/log/containers/$name-*_"$container"-*.log; do
    fail_on_error
    sleep 1
done
link=$(echo /var/log/containers/$name-*_"$container"-*.log)
id=${link##*-} id=${id%.log}
uid=$(readlink "$link") uid=${uid##*_} uid=${uid%%/*}

copy=/var/lib/kubelet/pods/$uid/volumes/kubernetes.io~empty-dir/sandsieve
owner=$(printf %s "$pod" | jq --arg container "$container" '.spec |
    first(.containers[] | select(.name == $container)).securityContext.runAsUser // .securityContext.runAsUser // 0')
/opt/sandsieve/only-copy.sh -R . "$copy"
chown -Rh "$owner" "$copy"
chmod -R a+rwX "$copy"
# As with `kubectl exec`, the command gets the container's own user, limits and variables.
ctr --namespace k8s.io tasks exec --exec-id session --cwd "$PWD" "$id" "$command" <&3 3<&-
