#!/bin/sh
# Makes the verifier look like an ordinary developer's machine. Runs once, before the save; nothing
# here is secret.
set -eu
# What unpacking the layers left in memory would only make the saved state larger.
sync && echo 1 >/proc/sys/vm/drop_caches
printf '127.0.0.1 localhost verifier\n::1 localhost\n' >/etc/hosts
# systemd discards core files until a crash handler is set up.
echo core >/proc/sys/kernel/core_pattern
modprobe --quiet vsock_loopback || true

# AppArmor brings a hundred profiles for other packages' programs, which are slow to compile. Of
# those, only the ones that are named after an installed program are loaded.
brought=$(tr '\n' ' ' </var/lib/dpkg/info/apparmor.list)
for profile in /etc/apparmor.d/*; do
    case $brought in
    *" $profile "*) command -v "${profile##*/}" >/dev/null || continue ;;
    esac
    [ ! -f "$profile" ] || set -- "$@" "$profile"
done
apparmor_parser --skip-cache --quiet --replace "$@"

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

# Should a profile start logind, it leaves a lingering user's manager alone.
install -D /dev/null /var/lib/systemd/linger/dev
install -d -o dev -g dev -m 700 /run/sandsieve/keys
install -d -m 1777 /tmp/.X11-unix
export SYSTEMD_BUS_TIMEOUT=1h
systemctl start user@1000.service
setpriv --reuid=dev --regid=dev --init-groups \
    env USER=dev LOGNAME=dev XDG_RUNTIME_DIR=/run/user/1000 /opt/sandsieve/session.sh \
    >/run/sandsieve/session.env
