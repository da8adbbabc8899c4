# shellcheck shell=sh disable=SC1083
# Makes a pod of the settings, which are jq members, and runs it. Descriptor 3 keeps standard input.
exec 3<&0; jq -n '{spec: ({{pod}} + {containers: [{name: "sandbox", image: "localhost/sandsieve-base", imagePullPolicy: "Never"} + {{container}}]})} | .spec.containers[0].env += [{grant}]' | \
    /usr/local/lib/kubernetes/pod sandbox {cmd}
