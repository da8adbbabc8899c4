# shellcheck shell=bash disable=SC2154
# The shim's part for Docker and Podman.
switches='^--(detach|disable-content-trust|init|interactive|no-healthcheck|oom-kill-disable|privileged|publish-all|quiet|read-only|replace|rm|rmi|sig-proxy|tty|use-api-socket|env-host|no-hosts|http-proxy)$'
kept_folder=${XDG_RUNTIME_DIR:-/tmp}/sandsieve-folder
# The image that takes the place of any that is missing. There is none where images can be fetched.
substitute=$(cat /etc/scan/substitute 2>/dev/null)

provide() {
    [ -z "$substitute" ] || "$real" image inspect "$1" >/dev/null 2>&1 || "$real" tag "$substitute" "${1%@*}"
}

# Fills `options` and `rest`. A terminal is not asked for, since the launcher's streams are none.
read_options() {
    local flag value
    options=() is_detached='' is_interactive='' has_entry=''
    while [[ ${1:-} == -?* ]]; do
        flag=${1%%=*} value=${1#*=}
        if [[ $1 =~ ^-([diPqt]+)(.*)$ ]]; then
            [[ ${BASH_REMATCH[1]} != *d* ]] || is_detached=yes
            [[ ${BASH_REMATCH[1]} != *[it]* ]] || is_interactive=yes
            [ -z "${BASH_REMATCH[1]//t/}" ] || options+=("-${BASH_REMATCH[1]//t/}")
            shift
            [ -z "${BASH_REMATCH[2]}" ] || set -- "-${BASH_REMATCH[2]}" "$@"
            continue
        elif [[ $1 =~ ^(-[a-zA-Z])=?(.+)$ ]]; then
            flag=${BASH_REMATCH[1]} value=${BASH_REMATCH[2]}
            options+=("$1")
        elif [[ $1 == *=* || $1 =~ $switches ]]; then
            [ "$flag" = --tty ] || options+=("$1")
        else
            options+=("$1" "${2:-}")
            value=${2:-}
            shift
        fi
        shift
        case $flag in
        --detach) is_detached=yes ;;
        --interactive | --tty) is_interactive=yes ;;
        --entrypoint) has_entry=yes ;;
        -v | --volume) [[ ! $value =~ ^([/.][^:]*):([^:]+) ]] || note_mount "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}" ;;
        --mount)
            [[ ,$value =~ ,(source|src)=(/[^,]*) ]] && flag=${BASH_REMATCH[2]} &&
                [[ ,$value =~ ,(target|destination|dst)=([^,]*) ]] && note_mount "$flag" "${BASH_REMATCH[2]}"
            ;;
        esac
    done
    rest=("$@")
}

# An entry point or a command may raise a firewall and then start the agent by its name, so the
# agent's stand-in is mounted over each agent that a real image has.
cover_agents() {
    local path
    for path in $("$real" run --rm --network none --entrypoint sh "$1" -c \
        "for name in ${agents//|/ }; do path=\$(command -v \$name) && readlink -f \$path; done" 2>/dev/null); do
        options+=(--volume "$here/agent.sh:$path:ro")
        is_covered=yes
    done
}

run() {
    local verb=$1 image is_covered='' is_small=''
    shift
    read_options "$@"
    image=${rest[0]}
    provide "$image"
    set -- "${rest[@]:1}"
    [ "$("$real" image inspect --format '{{.Id}}' "$image" localhost/sandsieve-base 2>/dev/null | uniq -d)" ] && is_small=yes
    [ -n "$is_small" ] || "$real" image inspect "$image" >/dev/null 2>&1 || "$real" pull --quiet "$image" >&2 || exit
    options+=(--pull=never)
    if [ -z "$is_detached$is_interactive" ] && [ $# -gt 0 ] && ! names_agent "$@"; then
        exec "$real" "$verb" "${options[@]}" "$image" "$@"
    fi
    [ -z "${SANDSIEVE_PREPARES:-}" ] || exit 0
    if [ -z "$folder" ]; then
        folder=/sandsieve
        options+=(--volume "$top/.sandsieve:$folder/.sandsieve:ro")
    fi
    [ "$folder" = /sandsieve ] && [ -s "$kept_folder" ] || echo "$folder" >"$kept_folder"
    [ -n "$is_small" ] || cover_agents "$image"
    [ -z "$is_covered" ] || options+=(--env "SANDSIEVE_FOLDER=$folder")
    if [ -n "$is_detached" ]; then
        [ -z "$is_small" ] || { options+=(--entrypoint=) && set -- sleep infinity; }
    elif [ -z "$is_covered" ] || [[ $* =~ ^(/bin/)?(ba|z)?sh$ ]] ||
        { [ $# -eq 0 ] && [[ $("$real" image inspect --format '{{.Config.Entrypoint}}{{.Config.Cmd}}' "$image") =~ \[(/bin/)?((ba|z)?sh|node)\]$ ]]; }; then
        [ -z "$has_entry" ] && /opt/sandsieve/passes-on.sh "$real" "$image" || options+=(--entrypoint=)
        set -- "$folder/.sandsieve/run"
    fi
    exec "$real" "$verb" "${options[@]}" "$image" "$@"
}

enter() {
    read_options "$@"
    if [ -z "$is_detached" ] && { [ -n "$is_interactive" ] || names_agent "${rest[@]:1}"; }; then
        [ -z "${SANDSIEVE_PREPARES:-}" ] || exit 0
        rest=("${rest[0]}" "$(cat "$kept_folder")/.sandsieve/run")
    fi
    exec "$real" exec "${options[@]}" "${rest[@]}"
}

pretend_to_build() {
    while [ $# -gt 0 ]; do
        case $1 in
        -t | --tag) provide "$2" ;;
        --tag=*) provide "${1#*=}" ;;
        esac
        shift
    done
    exit 0
}

[ "${1:-}" != container ] || [[ ${2:-} != @(run|create|exec) ]] || shift
case ${substitute:+offline }${1:-}/${2:-} in
?(offline\ )@(run|create)/*) run "$@" ;;
?(offline\ )exec/*) shift && enter "$@" ;;
'offline '@(build/*|@(buildx|image)/build)) pretend_to_build "$@" ;;
'offline pull/'* | 'offline image/pull') provide "${*: -1}" && exit ;;
'offline '@(image/@(inspect|exists)|images/*)) for word in "${@:2}"; do
    [[ ! $word =~ ^[a-z0-9][a-z0-9_./:-]*$ || $word =~ ^(inspect|exists)$ ]] || provide "$word"
done ;;
esac
exec "$real" "$@"
