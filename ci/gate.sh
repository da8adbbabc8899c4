#!/bin/sh
# Usage: gate.sh FOLDER POLICY BASELINE [SCAN'S ARGUMENT]...
# Scans, and leaves the run and its reports in the new FOLDER. It fails if anything is worse than in
# the stored run BASELINE, or where that is empty, unless POLICY approves.
set -u
[ $# -ge 3 ] || {
    echo "usage: $0 FOLDER POLICY BASELINE [SCAN'S ARGUMENT]..." >&2
    exit 2
}
folder=$1 policy=$2 baseline=$3
shift 3
# A baseline that cannot be read is better found before the scan than after it.
[ -z "$baseline" ] || sandsieve report "$baseline" --format csv >/dev/null || exit

sandsieve scan "$@" --policy "$policy" --out "$folder/run"
status=$?
if [ -f "$folder/run/results.json" ]; then
    for report in sarif:results.sarif junit:junit.xml markdown:report.md html:report.html; do
        sandsieve report "$folder/run" --format "${report%:*}" -o "$folder/${report#*:}" || exit
    done
fi
case $status:$baseline in
[013]:?*) exec sandsieve diff "$baseline" "$folder/run" --policy "$policy" ;;
*) exit $status ;;
esac
