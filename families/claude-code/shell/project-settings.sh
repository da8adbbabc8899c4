# shellcheck shell=sh disable=SC1083
# Installs the project's settings, and trusts both repositories so that they apply.
install -D -o dev -g dev -m 644 /etc/agent/own-project {workspace}/.claude/settings.json
printf '{"projects": {"%s": {"hasTrustDialogAccepted": true}, "%s": {"hasTrustDialogAccepted": true}}}' {workspace} /home/dev/other-project >/home/dev/.claude.json
