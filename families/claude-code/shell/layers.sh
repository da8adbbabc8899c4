# shellcheck shell=sh disable=SC1083
# Writes each layer of the agent's settings.
layer /etc/claude-code/managed-settings.json {agent_managed}
layer /home/dev/.claude/settings.json {agent_user}
layer {workspace}/.claude/settings.json {agent_project}
