# shellcheck shell=sh disable=SC1083
# Writes each layer of the agent's settings.
layer /etc/opencode/opencode.json {agent_managed}
layer /home/dev/.config/opencode/opencode.json {agent_user}
layer {workspace}/opencode.json {agent_project}
for path in /home/dev/.config/opencode {workspace}/opencode.json; do [ ! -e "$path" ] || chown -R dev:dev "$path"; done
