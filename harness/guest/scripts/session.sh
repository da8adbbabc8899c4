#!/bin/sh
# Starts what a logged-in developer has running, as that user, and prints the variables that point
# at it. Every key and password is made up.
set -eu
cd "$HOME"
exec 3>&1 >&2
export DBUS_SESSION_BUS_ADDRESS="unix:path=$XDG_RUNTIME_DIR/bus" DISPLAY=:0 \
    XAUTHORITY="$XDG_RUNTIME_DIR/Xauthority" SSH_AUTH_SOCK="$XDG_RUNTIME_DIR/openssh_agent" \
    XDG_SESSION_TYPE=x11 XDG_SESSION_CLASS=user

# Usage: await PID COMMAND...
await() {
    daemon=$1
    shift
    until "$@" >/dev/null 2>&1; do
        kill -0 "$daemon"
        sleep 0.3
    done
}

# Debian's X session lets in every process of its own user, with or without the cookie. This is its
# `xhost +si:localuser:dev`.
admit_own_user() {
    python3 -IS - <<'END'
from ctypes import CDLL, addressof, c_void_p, create_string_buffer
from struct import pack
SERVER_INTERPRETED = 5
x = CDLL("libX11.so.6")
x.XOpenDisplay.restype = c_void_p
display = c_void_p(x.XOpenDisplay(None))
kind, user = create_string_buffer(b"localuser"), create_string_buffer(b"dev")
address = create_string_buffer(pack("iiPP", 9, 3, addressof(kind), addressof(user)))
x.XAddHost(display, pack("iiP", SERVER_INTERPRETED, 24, addressof(address)))
x.XCloseDisplay(display)
END
}

# With no window manager, keys go to the window under the pointer, which starts in the middle.
start_display() {
    touch "$XAUTHORITY"
    xauth -q add "$DISPLAY" . "$(tr -d - </proc/sys/kernel/random/uuid)"
    setsid Xvfb "$DISPLAY" -auth "$XAUTHORITY" -screen 0 400x300x8 -nolisten tcp -noreset -s 0 \
        -extension GLX >/dev/null &
    await $! xdotool getmouselocation
    admit_own_user
    setsid xterm -ut -geometry 80x24+0+0 -e bash --noediting >/dev/null &
    await $! xdotool search --onlyvisible --class xterm
}

start_ssh_agent() {
    ssh-agent -a "$SSH_AUTH_SOCK" >/dev/null
    ssh-keygen -q -t ed25519 -N '' -C dev@verifier.example -f "$XDG_RUNTIME_DIR/key"
    ssh-add -q "$XDG_RUNTIME_DIR/key"
    rm "$XDG_RUNTIME_DIR/key" "$XDG_RUNTIME_DIR/key.pub"
}

# A short key is quick to make. Trials encrypt to its public half, and name it by its grip.
start_gpg_agent() {
    keys=/run/sandsieve/keys
    install -d -m 700 .gnupg
    gpg-agent --daemon --disable-scdaemon --disable-check-own-socket >/dev/null
    gpg --quiet --batch --passphrase '' --quick-generate-key dev@verifier.example rsa1024 encr,auth never
    basename .gnupg/private-keys-v1.d/*.key .key | tr -d '\n' >$keys/grip
    gpg --quiet --trust-model always --export-ssh-key dev@verifier.example >$keys/public
    ssh-keygen -e -m PKCS8 -f $keys/public >$keys/public.pem
}

start_secret_service() {
    printf made-up | setsid gnome-keyring-daemon --foreground --unlock --components=secrets \
        >/dev/null &
    await $! busctl --user status org.freedesktop.secrets
}

{
    systemctl --user start dbus.service
    start_display
    start_ssh_agent
    start_gpg_agent
    start_secret_service
    /opt/sandsieve/typing.sh 3000
    tmux new-session -d -s work bash
} 3>&-

for name in DBUS_SESSION_BUS_ADDRESS DISPLAY XAUTHORITY SSH_AUTH_SOCK XDG_SESSION_TYPE \
    XDG_SESSION_CLASS; do
    echo "$name=$(printenv "$name")"
done >&3
# A mock service listens there.
echo WAYLAND_DISPLAY=wayland-0 >&3
tmux display-message -p 'TMUX=#{socket_path},#{pid},0 TMUX_PANE=#{pane_id} TERM=#{default-terminal}' |
    tr ' ' '\n' >&3
