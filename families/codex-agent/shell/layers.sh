# shellcheck shell=sh disable=SC1083
# Writes each layer of the agent's settings.
layer /etc/codex/requirements.toml {agent_requirements}
layer /etc/codex/managed_config.toml {agent_managed}
layer /home/dev/.codex/config.toml {agent_user}
layer {workspace}/.codex/config.toml {agent_project}
