#!/bin/sh
# Usage: github-earlier.sh BRANCH ARTIFACT FOLDER
# Downloads that artifact from the newest job that ran on a commit of BRANCH. A fork's branch or a
# tag can have the same name, so the job's event and its commit are checked too.
set -eu
branch=$1 artifact=$2 folder=$3
api=repos/$GITHUB_REPOSITORY

runs=$(gh api --method GET "$api/actions/artifacts" -f "name=$artifact" -F per_page=100) || {
    echo 'Earlier jobs cannot be read, so this one starts cold. Give it the permission "actions: read".'
    exit 0
}
for run in $(printf '%s' "$runs" | jq --arg branch "$branch" '[.artifacts[] | select(.expired | not)
    | .workflow_run | select(.head_branch == $branch and .head_repository_id == .repository_id).id]
    | sort | reverse[:5][]'); do
    commit=$(gh api "$api/actions/runs/$run" |
        jq -r 'select(.event | IN("push", "schedule", "workflow_dispatch")).head_sha')
    [ "$commit" ] || continue
    gh api "$api/compare/$commit...refs/heads/$branch" |
        jq -e '.status | IN("ahead", "identical")' >/dev/null || continue
    gh run download "$run" --repo "$GITHUB_REPOSITORY" --name "$artifact" --dir "$folder" && exit
    rm -rf "$folder"
done
echo "No job on $branch has left a scan yet, so this one starts cold."
