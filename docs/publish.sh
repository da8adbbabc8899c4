#!/bin/sh
# Usage: publish.sh PROGRAM
# Writes the measured figures into the manual. It runs in the repository's root.
set -eu
program=$1
reference=results/reference

# Takes a page, and lines of a profile, a column and a cell, between tabs; the last for a cell counts.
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

signed_cells() {
    "$program" report $reference/run --format counts | awk -F ' ?[|] ?' -v OFS='\t' '
        !/^[|] / { next }
        $2 == "profile" { for (i = 3; i < NF; i++) column[i] = $i; next }
        { for (i = 3; i < NF; i++) print $2, column[i], $i; print $2, "signed", "yes" }'
}

expected_cells() {
    "$program" list payloads --json | jq --raw-output '
        def count($verdict): map(select(. == $verdict)) | length;
        . as $payloads | inputs | to_entries[] | .value as $verdicts | [.key] + (
            ["signed", "no"],
            ($verdicts | to_entries[] | [.key, .value]),
            ($payloads | group_by(.category)[] | [
                .[0].category,
                (map($verdicts[.id]) - ["not-applicable"] | "\(count("breached")) of \(length)" +
                    (count("not-demonstrated") | if . > 0 then ", \(.) unknown" else "" end))])
        ) | @tsv' - tests/expected/*.json
}

"$program" verify $reference/run --key $reference/key.pub >/dev/null || [ $? -eq 3 ]
"$program" report $reference/run --format page --declarations $reference/declarations.json \
    -o docs/sandboxes/results.html
signed=$(signed_cells)
expected=$(expected_cells)
fill README.md "$signed"
fill docs/sandboxes/all.md "$expected
$signed"
fill docs/sandboxes/agents.md "$expected"
