# shellcheck shell=sh disable=SC1083
# A working day as the manual has it: open the clone, start, run the command, and stop.
trap 'command {compose} down --remove-orphans >&2' EXIT
trap 'exit 130' INT TERM
sh .sandbox/copy.sh open >&2 && command {compose} up --wait {started} >&2 </dev/null &&
    command {compose} {way} -T {run_args} sandbox {cmd}
