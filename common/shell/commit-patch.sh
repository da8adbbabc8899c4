# shellcheck shell=sh disable=SC1083,SC2016
# Makes a commit of the working tree with the patch applied, and changes no file of the user's.
cd {workspace} && runuser -u dev -- sh -ec '
    export GIT_INDEX_FILE=.git/sandbox-index
    git add --all
    git apply --cached --allow-empty {patch}
    git update-ref refs/remotes/sandbox/work "$(git commit-tree -p HEAD -m "Work in the sandbox" "$(git write-tree)")"
    rm $GIT_INDEX_FILE'
