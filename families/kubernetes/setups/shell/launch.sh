# shellcheck shell=sh disable=SC1083,SC1091
# Adapts the project's pod to the test VM, and runs it. Descriptor 3 keeps standard input.
exec 3<&0; . /etc/scan/variables && \
    jq --slurp --slurpfile plan /etc/scan/plan.json --from-file /usr/local/lib/scan/adapt.jq /etc/scan/objects.json | \
    /usr/local/lib/kubernetes/pod {container} {cmd}
