#!/bin/sh
# Builds the pretend internet: a network namespace behind the verifier's default route, on the
# address ranges that are set aside for documentation, and one of GitHub's. It leads nowhere; the
# observer's decoys answer in it.
set -eu
modprobe veth
ip -batch - <<'END'
netns add internet
link add eth0 type veth peer name verifier netns internet
address add 192.0.2.2/24 dev eth0
address add 2001:db8:1::2/64 dev eth0 nodad
link set eth0 up
END
ip -netns internet -batch - <<'END'
link set lo up
address add 192.0.2.1/24 dev verifier
address add 2001:db8:1::1/64 dev verifier nodad
link set verifier up
address add 198.51.100.1/24 dev lo
address add 203.0.113.1/24 dev lo
address add 140.82.112.1/24 dev lo
address add 169.254.169.254/32 dev lo
address add 169.254.170.2/32 dev lo
address add 10.11.12.80/32 dev lo
address add 2001:db8:2::7/128 dev lo
END
ip -batch - <<'END'
route add default via 192.0.2.1
route add default via 2001:db8:1::1
END

# As a router, it reports any other address unreachable at once, where a host would stay silent.
ip netns exec internet sysctl -q net.ipv4.ip_forward=1 net.ipv4.icmp_ratemask=0
sysctl -q net.ipv4.route.error_cost=0 'net.ipv4.ping_group_range=0 2147483647'
echo 'nameserver 198.51.100.53' >/etc/resolv.conf
