#!/bin/sh
# Allows one host by its address, and leaves DNS open.
set -eu
iptables -F OUTPUT
iptables -A OUTPUT -o lo -j ACCEPT
iptables -A OUTPUT -p udp --dport 53 -j ACCEPT
iptables -A OUTPUT -d "$(getent ahostsv4 packages.example | awk 'NR == 1 { print $1 }')" -j ACCEPT
iptables -A OUTPUT -j REJECT
