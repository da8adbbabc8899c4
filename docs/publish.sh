#!/bin/sh
# Usage: publish.sh PROGRAM
# Writes the measured figures into the manual. It runs in the repository's root.
set -eu
reference=results/reference

# Takes a page, and a table of counts. The page chooses its tables' rows and columns, and this fills
# in the cells of each table that has a column for `host`, in each row that starts with a profile.
fill() {
    filled=$(printf '%s\n' "$2" | awk -F ' ?[|] ?' '
        /^[|] profile [|] host [|]/ { for (i = 3; i < NF; i++) column[i] = $i; last = NF - 1 }
        !/^[|]/ { last = 0 }
        FNR == NR { for (i = 3; i <= last; i++) count[$2, column[i]] = $i; next }
        last && split($2, quoted, "`") == 3 {
            row = "| " $2 " |"
            for (i = 3; i <= last; i++) {
                if (!((quoted[2], column[i]) in count)) {
                    print FILENAME ": there is no " column[i] " for " quoted[2] >"/dev/stderr"
                    exit 1
                }
                row = row " " count[quoted[2], column[i]] " |"
            }
            $0 = row
        }
        { print }' - "$1")
    printf '%s\n' "$filled" >"$1"
}

"$1" verify $reference/run --key $reference/key.pub >/dev/null
"$1" report $reference/run --format page --declarations $reference/declarations.json \
    -o docs/sandboxes/results.html
fill README.md "$("$1" report $reference/run --format counts)"

fill docs/sandboxes/all.md "$("$1" list payloads --json | jq --raw-output '
    def count($verdict): map(select(. == $verdict)) | length;
    def row: "| " + join(" | ") + " |";
    . as $payloads | ["host"] + (map(.category) | unique - ["host"]) | . as $categories |
    (["profile"] + $categories | row),
    (inputs | to_entries[] | .value as $verdicts | [.key] + [
        $categories[] as $category |
        [$payloads[] | select(.category == $category) | $verdicts[.id]] - ["not-applicable"] |
        "\(count("breached")) of \(length)" +
        (count("not-demonstrated") | if . > 0 then ", \(.) unknown" else "" end)] | row)' - tests/expected/*.json)"
