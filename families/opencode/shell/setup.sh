# shellcheck shell=sh
# Leaves OpenCode nothing to download when it starts, and keeps its sessions in memory.
ln -s /usr/local/lib/node_modules/opencode-linux-x64-baseline/bin/opencode /usr/local/bin
echo {} >/etc/opencode/no-models.json
install -d -o dev -g dev /home/dev/.config/opencode /home/dev/.config/opencode/node_modules
install -o dev -g dev -m 644 /etc/agent/package-lock.json /home/dev/.config/opencode
setpriv --reuid dev --regid dev --clear-groups mkdir -p /home/dev/.local/share/opencode
mount -t tmpfs -o size=64m,uid=dev,gid=dev,mode=755 sessions /home/dev/.local/share/opencode
