#!/bin/bash
# Usage: job.bash FOLDER EARLIER
# What the action and the GitLab template do once sandsieve is installed. The reports go to FOLDER.
# EARLIER is that folder from the default branch's last job, or is absent. The settings are the
# SANDSIEVE_ variables of docs/ci.md, and TRUSTED_BRANCH, which is empty on the default branch.
set -euo pipefail
folder=$1 earlier=$2
cache=${XDG_CACHE_HOME:-$HOME/.cache}/sandsieve
baseline=${SANDSIEVE_BASELINE:-}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

digest_of_cache() (
    cd "$cache"
    {
        find . ! -name '*.lock' -printf '%y %p %l\0' | LC_ALL=C sort -z
        find . ! -name '*.lock' -type f -print0 | LC_ALL=C sort -z | xargs -0r cksum -a sha256
    } | sha256sum | cut -d ' ' -f 1
)

# A pull request can write caches, and whoever writes a saved VM chooses its verdicts.
keep_trusted_cache() {
    [ -e "$cache" ] || [ -h "$cache" ] || return 0
    [ -f "$earlier/cache.sha256" ] && [ "$(digest_of_cache)" = "$(cat "$earlier/cache.sha256")" ] && return
    echo "The cache is not the one that the default branch's last job left, so it is not used."
    rm -rf "$cache"
}

# A baseline in the repository is read from the default branch.
take_trusted_baseline() {
    [[ ${TRUSTED_BRANCH:-} && $baseline == [!/]* ]] || return 0
    local depth=() path
    [ "$(git rev-parse --is-shallow-repository)" = false ] || depth=(--depth 1)
    git fetch --quiet --no-tags "${depth[@]}" origin "refs/heads/$TRUSTED_BRANCH"
    path=$(realpath --no-symlinks --canonicalize-missing --relative-to . "$baseline")
    if git cat-file -e "FETCH_HEAD:./$path" 2>/dev/null; then
        mkdir "$scratch/baseline"
        path=$(git rev-parse "FETCH_HEAD:./$path")
        GIT_INDEX_FILE=$scratch/index git --work-tree "$scratch/baseline" read-tree -u --reset "$path"
        baseline=$scratch/baseline
    else
        echo "$TRUSTED_BRANCH has no $baseline yet, so the policy has to approve."
        baseline=
    fi
}

mapfile -t options < <(printf '%s\n' "${SANDSIEVE_OPTIONS:-}" | sed -E 's/^\s+|\s+$//g; /^$/d')
case ${SANDSIEVE_ONLINE:-false} in
[Tt]rue) options+=(--online) ;;
[Ff]alse) ;;
*) echo 'The setting "online" takes true or false.' >&2 && exit 2 ;;
esac
[[ ! -d $earlier/run || " ${options[*]}" == *' --reuse'* ]] || options+=("--reuse=$earlier/run")
keep_trusted_cache
take_trusted_baseline

status=0
"$(dirname "$0")/gate.sh" "$folder" "${SANDSIEVE_POLICY:-trusted-repo}" "$baseline" \
    "${SANDSIEVE_PATH:-.}" "${options[@]}" || status=$?
if [ -f "$folder/results.sarif" ]; then
    # GitHub ignores suppressions, and would raise an alert for what the policy lets pass.
    jq '.runs[].results |= map(select(.properties.effect | IN("waived", "allowed") | not))' \
        "$folder/results.sarif" >"$folder/alerts.sarif"
fi
if [ -d "$folder" ] && sandsieve image prune >/dev/null; then
    # What `fix` would need differs in each job, and would have the cache saved anew each time.
    rm -rf "$cache/commands"
    digest_of_cache >"$folder/cache.sha256"
fi
exit $status
