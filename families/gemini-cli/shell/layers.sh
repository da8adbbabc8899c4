# shellcheck shell=sh disable=SC1083
# Writes each layer of the agent's settings.
layer /etc/gemini-cli/settings.json {agent_managed}
layer /home/dev/.gemini/settings.json {agent_user}
layer {workspace}/.gemini/settings.json {agent_project}
