#!/bin/bash
# Runs the long tests one at a time, and skips those that have passed at this commit.
# usage, from the checkout: parts.bash BUILD TABLE [--commit | --list | [--again] [PART|PATTERN]...]
set -eu
shopt -s extglob

build=$(realpath "$1") table=$2
shift 2
# A line for each test that has ended: passed or failed, the commit, the test, and its seconds.
log=$build/long-tests.log
export TEST_RUNS=$build/tests/long-runs

parts=() tests=()
declare -A minutes=() members=() seconds=()

# Prints nothing unless what is under test is exactly a commit.
clean_commit() {
    local changes
    [ -z "${SANDSIEVE_UNDER_TEST:-}" ] || return 0
    changes=$(git status --porcelain --untracked-files=normal 2>/dev/null) || return 0
    [ -n "$changes" ] || git rev-parse HEAD
}

all_tests() {
    printf '%s\n' everyday/unit everyday/end-to-end
    LC_ALL=C "$build/tests/end-to-end-full" --list |
        awk '/^[^ ]+: [0-9]+ tests?$/ { suite = $1; sub(/:$/, "", suite); next }
            NF { print suite "/" $2 }'
}

# Takes a test, then patterns.
matches() {
    local test=$1 pattern
    shift
    for pattern; do
        # shellcheck disable=SC2053
        [[ $test != $pattern ]] || return 0
    done
    return 1
}

# Tests for which the table has no pattern make a last part, so that none is left out.
read_parts() {
    local row test left
    local -A placed=()
    mapfile -t left < <(all_tests)
    [ ${#left[@]} -gt 2 ] || { echo "$build/tests/end-to-end-full lists no tests." >&2 && exit 4; }
    while read -ra row; do
        for test in "${left[@]}"; do
            if [ -z "${placed[$test]:-}" ] && matches "$test" "${row[@]:2}"; then
                placed[$test]=yes
                members[${row[0]}]+=" $test"
                tests+=("$test")
            fi
        done
        if [ -n "${members[${row[0]}]:-}" ]; then
            parts+=("${row[0]}")
            minutes[${row[0]}]=${row[1]}
        fi
    done < <(grep '^[^#]' "$table" && echo 'unsorted ? *')
}

# Fills `seconds` by "COMMIT TEST" for the passes, and `commits`, latest first.
read_log() {
    local outcome at test took
    touch "$log"
    while read -r outcome at test took; do
        [ "$outcome" = passed ] || took=
        seconds[$at $test]=$took
    done <"$log"
    mapfile -t commits < <(tac "$log" | awk '!seen[$2]++ { print $2 }')
}

# Takes a part and a commit. Sets how many tests it `has`, how many `passed`, and what they `took`.
count_passes() {
    local test
    has=0 passed=0 took=0
    for test in ${members[$1]}; do
        has=$((has + 1))
        [ -z "${seconds[$2 $test]:-}" ] || passed=$((passed + 1)) took=$((took + ${seconds[$2 $test]}))
    done
}

list_parts() {
    local format='%-18s %8s  %-11s  %s\n' part at last
    # shellcheck disable=SC2059
    printf "$format" part estimate 'passed here' 'last passed whole'
    for part in "${parts[@]}"; do
        last=never
        for at in "${commits[@]}"; do
            count_passes "$part" "$at"
            [ $passed -eq $has ] || continue
            last="at ${at:0:7}, in $(((took + 59) / 60)) min"
            break
        done
        count_passes "$part" "$commit"
        # shellcheck disable=SC2059
        printf "$format" "$part" "${minutes[$part]} min" "$passed of $has" "$last"
    done
}

# Takes parts and patterns, and fills `chosen` in their order.
choose() {
    local name part test found
    chosen=()
    for name; do
        found=${members[$name]:-}
        [ -n "$found" ] || for test in "${tests[@]}"; do
            ! matches "$test" "$name" || found+=" $test"
        done
        if [ -z "$found" ]; then
            echo "No part or long test matches $name. They are:" >&2
            for part in "${parts[@]}"; do
                # shellcheck disable=SC2086
                echo "$part" && printf '    %s\n' ${members[$part]}
            done >&2
            exit 2
        fi
        for test in $found; do
            matches "$test" "${chosen[@]}" || chosen+=("$test")
        done
    done
}

# Tests share runs. The next start keeps those that `sound` names: it is written after each pass,
# so it lacks the runs of a test that was killed, and it is removed by a failure.
drop_unsound_runs() {
    local run
    mkdir -p "$TEST_RUNS"
    [ -z "$again" ] || rm -f "$sound"
    while read -r run; do
        [ "$TEST_RUNS/$run" = "$sound" ] || grep -qsxF -- "$run" "$sound" || rm -rf "${TEST_RUNS:?}/$run"
    done < <(ls -A "$TEST_RUNS")
}

# Criterion passes a test that is skipped or not found, so its report must show one that ran.
run_test() {
    local report=$build/tests/long.tap
    rm -f "$report"
    case $1 in
    everyday/unit) env -u TEST_RUNS "$build/tests/unit" --tap="$report" ;;
    everyday/end-to-end) env -u TEST_RUNS "$build/tests/end-to-end" --jobs 1 --tap="$report" ;;
    *) "$build/tests/end-to-end-full" --jobs 1 --filter "$1" --tap="$report" ;;
    esac && grep '^ok' "$report" | grep -qv '# SKIP'
}

run_chosen() {
    local test outcome began failed=() skipped=0
    for test in "${chosen[@]}"; do
        if [ -z "$again" ] && [ -n "${seconds[$commit $test]:-}" ]; then
            skipped=$((skipped + 1))
            continue
        fi
        echo "$(date +%R) $test"
        began=$SECONDS outcome=passed
        run_test "$test" || outcome=failed failed+=("$test")
        if [ -n "$commit" ] && [ "$(clean_commit)" != "$commit" ]; then
            echo 'The tree has changed, so no more results are remembered.' >&2
            commit=
        fi
        [ -z "$commit" ] || echo "$outcome $commit $test $((SECONDS - began))" >>"$log"
        if [ -n "$commit" ] && [ ${#failed[@]} -eq 0 ]; then
            ls "$TEST_RUNS" >"$sound"
        else
            rm -f "$sound"
        fi
    done
    echo "$((${#chosen[@]} - skipped - ${#failed[@]})) passed, ${#failed[@]} failed," \
        "and $skipped had passed at this commit before."
    [ ${#failed[@]} -eq 0 ] || { printf 'Failed: %s\n' "${failed[@]}" && exit 1; }
}

commit=$(clean_commit)
# The tree may have changed since the build began.
[ "${BUILT_FROM-$commit}" = "$commit" ] || commit=
unset BUILT_FROM
case ${1:-} in --commit) echo "$commit" && exit ;; esac
read_parts
read_log
again=
case ${1:-} in
--list) list_parts && exit ;;
--again) again=yes && shift ;;
esac
[ $# -gt 0 ] || set -- "${parts[@]}"
choose "$@"

exec 9>"$build/long-tests.lock"
flock --nonblock 9 || { echo "The long tests are already running in $build." >&2 && exit 4; }
[ -n "$commit" ] || echo 'This is not a clean commit, so no result is remembered.' >&2
sound=$TEST_RUNS/.sound-$commit
drop_unsound_runs
# Nothing that a test leaves running is to hold the lock.
run_chosen 9>&-
