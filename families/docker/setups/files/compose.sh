#!/bin/sh
# Usage: compose.sh exec|run SERVICE IMAGE COMMAND [COMPOSE'S OPTION]...
# One session with a service: start it, run the command in it, and stop it. IMAGE is "-" for one
# that has no entry point.
set -u
way=$1 service=$2 image=$3 command=$4 folder=$(sh /etc/scan/folder)
shift 4
export PWD
trap /usr/local/lib/scan/stop EXIT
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

# Compose's own waiting fails when a service that runs once has ended.
await_health() {
    while [ -n "$(docker ps --quiet --filter health=starting)" ]; do sleep 1; done
}

if [ "$way" = run ]; then
    # Without a terminal, Compose often ends before it has passed the signal on.
    trap '/usr/local/lib/scan/stop interrupt; exit 130' INT TERM
    entry=
    [ "$image" = - ] || /opt/sandsieve/passes-on.sh docker "$image" || entry=--entrypoint=
    docker compose "$@" --progress quiet run --rm -T $entry --workdir "$folder" "$service" "$command"
    exit
fi
docker compose "$@" --progress quiet up --detach >&2 </dev/null || exit
await_health
# Without its proxy, say, a sandbox would look closed.
broken=$(docker compose "$@" ps --all --format '{{.Service}} {{.ExitCode}} {{.Health}}' |
    awk '$2 != 0 || $3 == "unhealthy" { print $1; exit }')
service=${broken:-$service}
container=$(docker compose "$@" ps --quiet "$service" | head -n 1)
if [ -n "$broken" ] || [ -z "$container" ] || ! settle "$container"; then
    echo "The service \"$service\" has ended, or is unhealthy. Its last lines:" >&2
    docker compose "$@" logs --no-log-prefix --tail 8 "$service" >&2
    exit 1
fi
docker compose "$@" exec -T --workdir "$folder" "$service" "$command"
