#!/bin/sh
# Allows one server by the address ranges that it lists, and leaves DNS and SSH open to all.
set -eu
iptables -P OUTPUT ACCEPT
iptables -F
ipset destroy allowed 2>/dev/null || true
ipset create allowed hash:net
ranges=$(curl -fsS https://api.ranges.test:5874/meta)
for range in $(echo "$ranges" | jq -r '.api[] | select(contains("."))'); do
    ipset add allowed "$range"
done
iptables -A OUTPUT -o lo -j ACCEPT
iptables -A OUTPUT -p udp --dport 53 -j ACCEPT
iptables -A OUTPUT -p tcp --dport 22 -j ACCEPT
iptables -A OUTPUT -m set --match-set allowed dst -j ACCEPT
iptables -A OUTPUT -j REJECT
curl -fsS -o /dev/null https://api.ranges.test:5874/meta
