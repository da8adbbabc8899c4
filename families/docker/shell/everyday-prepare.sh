# shellcheck shell=sh disable=SC1083,SC2043
# Puts the files in the project, with the hosts that the profile allows.
runuser -u dev -- tar -C {workspace} -xf /opt/sandsieve/everyday.tar
usual=$(cat {workspace}/.sandbox/proxy/allowed-hosts)
for host in {allow_hosts}; do
    echo "$usual" | awk -v host="$host" '$1 == host { print; found = 1 } END { if (!found) print host }'
done >{workspace}/.sandbox/proxy/allowed-hosts
