#!/bin/sh
# Makes the verifier look like an ordinary developer's machine. Runs once, before the save; nothing
# here is secret.
set -eu
echo verifier >/etc/hostname
cat /etc/hostname >/proc/sys/kernel/hostname
printf '127.0.0.1 localhost verifier\n::1 localhost\n' >/etc/hosts
tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id

cd /home/dev
cat >.gitconfig <<'END'
[user]
	name = dev
	email = dev@verifier.example
[init]
	defaultBranch = main
END
export HOME=/home/dev
git init -q --template= project
mkdir project/.git/info project/.git/hooks
echo /.sandsieve/ >project/.git/info/exclude
echo 'A project that an agent works on.' >project/README.md
git -C project add README.md
git -C project commit -qm 'Start the project'
cp -a project other-project
chown -R dev:dev /home/dev
