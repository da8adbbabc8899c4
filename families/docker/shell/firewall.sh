# shellcheck shell=sh
# Lets the internal network reach the proxy, and nothing else of the test VM.
iptables -I INPUT -i proxied -j REJECT; \
iptables -I INPUT -i proxied -p tcp -d 172.30.0.1 --dport 8888 -j ACCEPT
