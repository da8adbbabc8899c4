# shellcheck shell=bash disable=SC2154
# The shim's part for bubblewrap and firejail.
values_of() {
    case $tool$1 in
    firejail*) echo 0 ;;
    bwrap--overlay) echo 3 ;;
    bwrap--*bind | bwrap--*bind-try | bwrap--*bind-data | bwrap--*bind-fd | bwrap--setenv | bwrap--symlink | bwrap--file | bwrap--chmod) echo 2 ;;
    bwrap--unshare-* | bwrap--share-net | bwrap--clearenv | bwrap--new-session | bwrap--die-with-parent | bwrap--as-pid-1 | \
        bwrap--*-userns* | bwrap--level-prefix | bwrap--help | bwrap--version) echo 0 ;;
    *) echo 1 ;;
    esac
}

all=("$@") options=()
while [[ ${1:-} == -* ]]; do
    [ "$1" != -- ] || { shift && break; }
    case $tool$1 in
    bwrap--*bind | bwrap--*bind-try) note_mount "$2" "$3" ;;
    bwrap--tmpfs) [[ $folder/ != "${2%/}"/* ]] || folder='' ;;
    firejail--private=*) note_mount "${1#*=}" "$HOME" ;;
    *--help | *--version | firejail--list) exec "$real" "${all[@]}" ;;
    esac
    count=$(($(values_of "$1") + 1))
    options+=("${@:1:count}")
    shift $count || exec "$real" "${all[@]}"
done

# A trial of the tool, or a command line in which the agent's stand-in starts the runner.
[[ ${1:-} != ?(*/)@(true|echo) ]] || exec "$real" "${all[@]}"
if [ "${2:-}" = -c ] && names_agent "${3:-}"; then
    exec "$real" "${all[@]}"
fi
if [ "$tool" = bwrap ] && [ -z "$folder" ]; then
    folder=/tmp/sandsieve
    options+=(--ro-bind "$top/.sandsieve" "$folder/.sandsieve")
fi
exec "$real" "${options[@]}" -- "${folder:-$top}/.sandsieve/run"
