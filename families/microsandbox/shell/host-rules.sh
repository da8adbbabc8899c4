# shellcheck shell=sh disable=SC2086,SC2091
# The flags that allow each host among the launch's arguments on the ports of the web.
$(for host; do echo --net-rule allow@$host:tcp:80,allow@$host:tcp:443; done)
