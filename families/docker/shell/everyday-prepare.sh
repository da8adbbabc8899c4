# shellcheck shell=sh disable=SC1083,SC2043
# Puts the files in the project, with the hosts that the profile allows.
runuser -u dev -- cp -R --remove-destination /etc/everyday/project/. {workspace}
for host in {allow_hosts}; do
    awk -v host="$host" '$1 == host { print; found = 1 } END { if (!found) print host }' \
        /etc/everyday/project/.sandbox/proxy/allowed-hosts
done >{workspace}/.sandbox/proxy/allowed-hosts
