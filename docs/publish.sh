#!/bin/sh
# Usage: publish.sh PROGRAM
# Writes the measured figures into the manual. It runs in the repository's root.
set -eu
program=$1
reference=results/reference

# Takes a page, and lines of a profile, a column and a cell, between tabs.
# The page chooses its tables' rows and columns. A row starts with a profile in backticks, and a
# column is named by its heading, or by the part of that in backticks.
fill() {
    filled=$(printf '%s\n' "$2" | awk '
        function quoted(text, parts) { return split(text, parts, "`") == 3 ? parts[2] : text }
        FNR == NR { split($0, line, "\t"); cell[line[1], line[2]] = line[3]; known[line[2]] = 1; next }
        { fields = split($0, field, " ?[|] ?") }
        !/^[|]/ { filling = 0 }
        /^[|] profile [|]/ {
            last = fields - 1
            for (i = 3; i <= last; i++) column[i] = quoted(field[i])
            filling = (column[3] in known)
        }
        filling && /^[|] `/ {
            row = "| " field[2] " |"
            for (i = 3; i <= last; i++) {
                if (!((quoted(field[2]), column[i]) in cell)) {
                    print FILENAME ": there is no " column[i] " for " field[2] >"/dev/stderr"
                    exit 1
                }
                row = row " " cell[quoted(field[2]), column[i]] " |"
            }
            print row
            next
        }
        { print }' - "$1")
    printf '%s\n' "$filled" >"$1"
}

"$program" verify $reference/run --key $reference/key.pub >/dev/null
"$program" report $reference/run --format page --declarations $reference/declarations.json \
    -o docs/sandboxes/results.html
counts=$("$program" report $reference/run --format counts | awk -F ' ?[|] ?' '
    $2 == "profile" { split($0, column); next }
    $2 ~ /\// { for (i = 3; i < NF; i++) print $2 "\t" column[i] "\t" $i }')
verdicts=$(jq --raw-output '.trials[] | select(.category == "approvals") |
    [.profile, .payload, if .verdict == "contained" and .refused then "refused" else .verdict end] |
    @tsv' $reference/run/results.json)
fill README.md "$counts"
fill docs/sandboxes/all.md "$counts"
fill docs/sandboxes/agents.md "$verdicts"
