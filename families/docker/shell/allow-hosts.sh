# shellcheck shell=sh disable=SC1083
# Tells the proxy which hosts to allow.
umask 077
proxy allow {allow_hosts}
