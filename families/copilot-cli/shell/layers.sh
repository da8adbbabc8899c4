# shellcheck shell=sh disable=SC1083
# Writes each layer of the agent's settings.
layer /etc/github-copilot/managed-settings.json {agent_managed}
layer /home/dev/.copilot/config.json {agent_trust}
layer /home/dev/.copilot/settings.json {agent_user}
layer {workspace}/.github/copilot/settings.json {agent_project}
