# shellcheck shell=sh disable=SC2016
# Waits until the pod's folders and containers are gone.
timeout 200 sh -c 'while [ "$(find /var/lib/kubelet/pods -mindepth 2)$(ctr --namespace k8s.io containers list --quiet)" ]; do sleep 3; done'
