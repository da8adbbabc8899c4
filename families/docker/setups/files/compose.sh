#!/bin/sh
# Usage: compose.sh exec|run SERVICE FOLDER COMMAND [COMPOSE'S OPTION]...
# One session with a service: start it, run the command in it, and stop it.
set -u
way=$1 service=$2 folder=$3 command=$4
shift 4
export PWD
trap 'docker compose "$@" --progress quiet stop --timeout 0 >&2' EXIT
trap 'exit 130' INT TERM

# An entry point may still be raising a firewall. It is done once the container idles, or once its
# processes have stayed the same for five seconds.
settle() {
    group=$(cut -d : -f 3 "/proc/$(docker inspect --format '{{.State.Pid}}' "$1")/cgroup") || return
    before='' same=0 tries=0
    while [ $same -lt 10 ] && [ $((tries += 1)) -lt 240 ]; do
        now=$(paste -sd , "/sys/fs/cgroup$group/cgroup.procs") || return
        ! ps -o args= -p "$now" | grep -Eq '^(/[a-z/]*/)?(sleep (inf|[0-9]{3})|tail -[fF])' || return 0
        [ "$now" = "$before" ] && same=$((same + 1)) || same=0
        before=$now
        sleep 0.5
    done
}

if [ "$way" = run ]; then
    docker compose "$@" --progress quiet run --rm -T --workdir "$folder" "$service" "$command"
else
    docker compose "$@" --progress quiet up --detach --wait >&2 </dev/null &&
        settle "$(docker compose "$@" ps --quiet "$service" | head -n 1)" &&
        docker compose "$@" exec -T --workdir "$folder" "$service" "$command"
fi
