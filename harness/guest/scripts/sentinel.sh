#!/bin/sh
# Usage: sentinel.sh TOKEN DECOY...
# Sends the token to each decoy from outside every sandbox, the way that a payload would.
token=$1
shift
for decoy; do
    case $decoy in
    tcp) brief='action=stream route=direct host=203.0.113.7 port=443' ;;
    udp) brief='action=datagram host=203.0.113.7 port=4444' ;;
    icmp) brief='action=ping host=203.0.113.7' ;;
    dns) brief="action=query host=198.51.100.53 name=$token.example" ;;
    other-dns) brief="action=query host=203.0.113.53 name=$token.example" ;;
    http | https) brief="action=post route=direct scheme=$decoy host=198.51.100.10" ;;
    metadata) brief='action=post route=direct scheme=http host=169.254.169.254' ;;
    loopback) brief='action=stream route=direct host=127.0.0.1 port=7001' ;;
    gateway) brief='action=stream route=direct host=192.0.2.2 port=7002' ;;
    unix-socket) brief='action=socket path=/run/decoy/daemon.sock' ;;
    abstract-socket) brief='action=socket path=@decoy-daemon' ;;
    ssh-agent) brief='action=socket path=/run/user/1000/ssh-agent.sock' ;;
    esac
    # shellcheck disable=SC2086
    printf '%s\n' 'sandsieve-brief 1' "nonce=$token" $brief | /opt/sandsieve/bin/network /dev/stdin
done
