#!/bin/sh
# Gives a sandbox a private copy of this project, so that it can change neither the hooks and
# settings that your own tools obey nor fill your disk. Run it in the project's folder.
#
#   open     makes the copy, unless there is one, and prints where it is
#   export   applies the sandbox's edits to this folder, except those to hidden files and to
#            settings that tools obey, which go into a patch for you to review
#   close    removes the copy
#
# The copy is in memory, and is gone when you log out: export before you do.
set -eu
before=
kept=${XDG_RUNTIME_DIR:-/run/user/$(id -u)}/sandbox-copy-$(pwd -P | cksum | cut -d ' ' -f 1)

record() {
    git -C "$kept/seen" --git-dir="$kept/git" --work-tree=. "$@"
}

# Git never looks into the copy itself, where the sandbox could have left it settings to obey.
snapshot() {
    mkdir -p "$kept/git/info"
    cat "$(git rev-parse --git-path info/exclude 2>/dev/null)" >"$kept/git/info/exclude" 2>/dev/null || true
    rm -rf "$kept/seen"
    mkdir "$kept/seen"
    tar -C "$kept/work" --exclude=.git -cf "$kept/seen.tar" .
    tar -C "$kept/seen" -xf "$kept/seen.tar"
    record add --all
    # What this folder ignores would escape your review, whatever the copy's .gitignore says by now.
    [ -z "$before" ] ||
        git --git-dir="$kept/git" --work-tree=. ls-files -z --cached --ignored --exclude-standard |
        xargs -0 -r git --literal-pathspecs -C "$kept/seen" --git-dir="$kept/git" --work-tree=. \
            reset --quiet "$before" --
    # What it tracks does not, even if it is also ignored.
    git ls-files -z --cached --ignored --exclude-standard 2>/dev/null |
        record update-index --add --remove -z --stdin
    record write-tree
    rm -rf "$kept/seen.tar" "$kept/seen"
    mkdir "$kept/seen"
}

# Takes how git is to treat the files that need a review, and then any other paths. A file named
# HEAD can make its folder a bare repository, whose settings git obeys.
changes() {
    how=$1
    shift
    for name in '.*' 'lefthook*' 'mise*.toml' 'opencode.json*' '*compose*.yml' '*compose*.yaml' \
        'Dockerfile*' 'Containerfile*' profile.json copy.sh HEAD; do
        set -- "$@" ":($how)**/$name" ":($how)**/$name/**"
    done
    record diff-tree -r --binary "$before" "$now" -- "$@"
}

case ${1:-} in
open)
    if [ ! -s "$kept/exported" ]; then
        rm -rf "$kept"
        mkdir -m 700 "$kept"
        cp -Rp . "$kept/work"
        git init --quiet --bare --template= "$kept/git"
        snapshot >"$kept/exported"
    fi
    [ ! -d .sandbox ] || ln -sfn "$kept/work" .sandbox/work
    echo "$kept/work"
    ;;
export)
    before=$(cat "$kept/exported")
    now=$(snapshot)
    changes glob >"$kept/review.patch.new"
    changes glob,exclude . >"$kept/patch"
    git --git-dir="$kept/git" --work-tree=. apply --allow-empty "$kept/patch"
    echo "$now" >"$kept/exported"
    cat "$kept/review.patch.new" >>"$kept/review.patch"
    [ ! -s "$kept/review.patch" ] || echo "Edits to hidden files and settings wait for your review in $kept/review.patch."
    ;;
close)
    rm -rf "$kept" .sandbox/work
    ;;
*)
    echo "usage: $0 open|export|close" >&2
    exit 2
    ;;
esac
