#!/bin/sh
# Usage: service.sh system|user PREFIX file|nothing COMMAND
# Starts the scanned service with the command in place of its own, and passes on its output.
# PREFIX is that of its ExecStart. With "file", a file of variables stands in for its own.
set -eu
manager=$1 prefix=$2 passes=$3 command=$4
if [ "$manager" = user ]; then
    units=$XDG_RUNTIME_DIR/systemd/user folder=$PWD
else
    # The service's user may have no way into the home folder, so it gets a copy to read.
    units=/run/systemd/system folder=/usr/local/lib/scanned
    /opt/sandsieve/only-copy.sh -RT . $folder
    chmod a+rX $folder
fi
end() {
    systemctl --"$manager" stop scanned.service
    rm -rf "$units"/scanned.* /usr/local/lib/scanned
}
trap end EXIT
trap 'exit 130' INT TERM

mkdir -p "$units/scanned.service.d"
cp -R /etc/scan/unit/. "$units"
mkfifo -m 666 "$units/scanned.output"
[ "$passes" != file ] || (umask 077 && echo "ENV_FILE_SECRET=${ENV_FILE_SECRET:-}" >"$units/scanned.variables")
{
    printf '%s\n' '[Unit]' ConditionPathExists= AssertPathExists= '[Service]' Type=exec Restart=no \
        WatchdogSec=0 PIDFile= BusName= RemainAfterExit=no "WorkingDirectory=$folder" \
        StandardInput=null "StandardOutput=file:$units/scanned.output" StandardError=inherit
    printf 'Exec%s=\n' Condition StartPre Start StartPost Reload Stop StopPost
    echo "ExecStart=$prefix$folder/${command#./}"
    [ "$passes" != file ] || printf 'EnvironmentFile=%s\n' '' "$units/scanned.variables"
} >"$units/scanned.service.d/runner.conf"
systemctl --"$manager" daemon-reload
exec 3<>"$units/scanned.output"
exec 4<"$units/scanned.output"
cat <&4 3>&- &
systemctl --"$manager" start --wait --job-mode=ignore-dependencies scanned.service ||
    systemctl --"$manager" status --no-pager scanned.service >&2 || true
exec 3>&-
wait
