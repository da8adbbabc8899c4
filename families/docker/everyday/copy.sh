#!/bin/sh
# Gives a sandbox a clone of this project to work in, so that it cannot change the hooks and
# settings that your own tools obey. Its work comes back as commits, for you to review and merge.
#
#   open     makes the clone, or else brings your new commits into it as outside/BRANCH, and
#            prints its folder; .sandbox/work is a link to that, and in a subfolder of a
#            repository, .sandbox/repository is one to the top of the clone
#   export   fetches its branches, stashes and uncommitted edits to sandbox/*
#   status   says what has not been exported
#   close    removes the clone, unless that would lose work; `close --discard` does so anyway
#
# Files that git ignores stay out of the clone, unless .sandbox/include has a pattern for them.
#
# Your working tree, index and branches are never changed. The sandbox may be running, and may
# have written anything, so git never runs in the clone once it is handed over. Its refs, objects
# and edits are copied to a repository of this script's own, the view, and are read there.
set -eu
# At a terminal, rm and mv would ask about git's read-only files.
exec </dev/null
# shellcheck disable=SC2046 # a list of names
unset CDPATH $(git rev-parse --local-env-vars)
export LC_ALL=C GIT_NO_REPLACE_OBJECTS=1 GIT_OPTIONAL_LOCKS=0 GIT_ADVICE=0

# Names of files and folders that tools obey, at any depth. `export` points out changes to them.
# A file named HEAD can make its folder a bare repository, with settings of its own.
obeyed='.* lefthook* mise*.toml opencode.json* *compose*.yml *compose*.yaml Dockerfile*
    Containerfile* AGENTS.md CLAUDE*.md GEMINI.md profile.json copy.sh HEAD'

# ---- Tools ----

say() { printf '%s\n' "$*"; }
warn() { say "$*" >&2; }
die() { warn "$*" || :; exit 1; }
quoted() { say "'$(say "$1" | sed "s/'/'\\\\''/g")'"; }
is_plain() { case $1 in '' | *[!A-Za-z0-9._/+@-]*) return 1 ;; esac; }
digest() { say "$1" | git hash-object --stdin | cut -c 1-12; }
# All text that the sandbox chose passes through here, so that none of it steers the terminal.
show() { tr -c ' -~\n' '?' | sed 's/^/    /'; }

# Runs a step that may fail without ending the rest. Whatever it says on standard error is a
# reason why some work may not be safe yet, which keeps `close` from going on.
attempt() {
    set +e
    (set -e && "$@") 2>>"$tmp/problems"
    # shellcheck disable=SC2181 # as a condition, the step would run without set -e
    [ $? = 0 ] || say "$1 stopped early in ${part:-the clone}" >>"$tmp/problems" ||
        die "The disk is full, so $work cannot be read."
    set -e
}

# Git in your repository.
yours() {
    git -C "$repo" -c core.hooksPath=/dev/null -c core.fsmonitor= -c core.splitIndex=false \
        -c core.quotePath=true "$@"
}
use_index() { export GIT_INDEX_FILE="$1"; }
yours_path() { (cd "$repo" && git rev-parse --path-format=absolute --git-path "$1"); }

# Git with none of your settings, and so with none of your filters.
plain_git() {
    env -i PATH="$PATH" LC_ALL=C GIT_CONFIG_NOSYSTEM=1 GIT_ATTR_NOSYSTEM=1 \
        GIT_NO_REPLACE_OBJECTS=1 GIT_DEFAULT_REF_FORMAT=files GIT_ADVICE=0 \
        ${index:+"GIT_INDEX_FILE=$index"} git "$@"
}
view() { plain_git -C "${folder:-$t}" --git-dir="$t/git" --work-tree=. "$@"; }

# Enters a folder, unless a link is on the way. The kernel is asked afterwards, so a link that is
# swapped in meanwhile is noticed, and names without a slash are safe from then on.
# shellcheck disable=SC2016 # also for the shell that `take` starts
enter='enter() {
    cd -P "$1" && [ "$(env pwd -P && echo .)" = "$1
." ] || { printf "%s is out of reach, or behind a link\n" "$1" >&2 && return 1; }
}'
eval "$enter"

# take FROM TO [together]: copies the files and links that standard input names. It follows no link
# in FROM, and none that it has copied to TO. Only files that no sandbox can swap may go together.
take() {
    # shellcheck disable=SC2016
    xargs -0 sh -c "$enter"'
        is_clear() { [ "$1" = "$to" ] || { [ ! -h "$1" ] && is_clear "${1%/*}"; }; }
        copy() {
            [ $# = 0 ] || cp -Pp "$@" "$to$here" 2>/dev/null || for name; do
                rm -f "$to$here$name"
                cp -Pp "$name" "$to$here" 2>/dev/null && continue
                rm -f "$to$here$name"
                { [ ! -e "$name" ] && [ ! -h "$name" ]; } ||
                    printf "%s cannot be copied\n" "$from$here${name#./}" >&2 || exit 255
            done
        }
        from=$1 to=$2 together=$3 here=
        shift 3
        # From here on, the arguments gather the names that are yet to be copied.
        for path; do
            path=/${path#./}
            if [ -z "$together" ] || [ "$here" != "${path%/*}/" ]; then
                [ -z "$here" ] || copy "$@"
                set --
            fi
            [ -d "$from${path%/*}" ] || continue
            [ "$here" = "${path%/*}/" ] || { here= && enter "$from${path%/*}"; } || continue
            here=${path%/*}/
            [ -f "./${path##*/}" ] || [ -h "./${path##*/}" ] || continue
            if ! is_clear "$to${path%/*}"; then
                printf "%s changed while it was read\n" "$from$path" >&2
            elif [ ! -h "$to$path" ]; then
                [ -d "$to$here" ] || mkdir -p "$to$here"
                set -- "$@" "./${path##*/}"
            fi
        done
        copy "$@"' take "$1" "$2" "${3:-}"
}

# commit GIT TREE TIME MESSAGE [PARENT]...: the same arguments give the same commit.
commit() {
    {
        say "tree $2"
        (shift 4 && for parent; do say "parent $parent"; done)
        printf '%s sandbox <sandbox@localhost> %s +0000\n' author "$3" committer "$3"
        printf '\n%s\n' "$4"
    } | "$1" hash-object -t commit -w --stdin
}

# Runs a step for the project, and then for each submodule or nested repository that it had when
# the clone was made. Each has a clone of its own, and exports to its own sandbox/*.
for_each_repository() {
    number=0
    while IFS= read -r part <&4; do
        number=$((number + 1))
        repo=$top${part:+/$part} clone=$work${part:+/$part} t=$tmp/$number
        [ -d "$t" ] || mkdir "$t"
        "$@"
    done 4<"$kept/parts"
}

# ---- Reading the clone ----

# Makes the view's settings. It can read your objects, and has the excludes and attributes that you
# had when the clone was made. With sparseCheckout, a file marked as absent counts if it is there.
start_view() {
    format=$(yours rev-parse --show-object-format)
    mkdir -p "$t/git/refs" "$t/git/info" "$t/git/objects/info"
    printf '[core]\n%s\n%s\n%s\n[extensions]\n%s\n' repositoryFormatVersion=1 checkStat=minimal \
        sparseCheckout=true "objectFormat=$format" >"$t/git/config"
    say '* !text !crlf !eol !filter !ident !working-tree-encoding' >"$t/git/info/attributes"
    [ ! -f "$kept/attributes-$number" ] || cat "$kept/attributes-$number" >>"$t/git/info/attributes"
    objects=$(yours_path objects)
    say "$objects" >"$t/git/objects/info/alternates"
    [ ! -f "${objects%/*}/shallow" ] || cp "${objects%/*}/shallow" "$t/git"
    [ ! -f "$kept/exclude-$number" ] || cp "$kept/exclude-$number" "$t/git/info/exclude"
}

# Refs come before objects, so that a commit made meanwhile leaves no ref without its objects.
fill_view() (
    enter "$clone/.git"
    [ ! -e reftable ] || die "$clone keeps its refs in a reftable, which is not read"
    find . ! -name . ! -path './*/*' ! -name '*HEAD' ! -name MERGE_AUTOSTASH ! -name 'rebase-*' \
        ! -name '*index*' ! -name '*refs' ! -name logs ! -name worktrees -prune -o \
        ! -type d ! -name '*.lock' -print0 | take "$clone/.git" "$t/git"
    [ ! -d modules ] || find modules -name HEAD ! -path '*/logs/*' ! -path '*/refs/*' |
        sed 's|^|.git/|; s|/HEAD$| is a submodule that was set up inside|' >&2
    for store in objects/[0-9a-f][0-9a-f] objects/pack; do
        [ -e "$clone/.git/$store" ] || continue
        enter "$clone/.git/$store" || continue
        mkdir "$t/git/$store"
        ln -P ./* "$t/git/$store" 2>/dev/null || find . -type f -print0 | {
            rm -f "$t/git/$store"/* && take "$clone/.git/$store" "$t/git/$store"
        }
    done
    cd "$t/git"
    find . ! -type d ! -type f -exec rm {} + -print | sed 's|^\.|.git|; s|$| is not a file|' >&2
    rm -f worktrees/*/commondir worktrees/*/gitdir worktrees/*/config.worktree
    find objects -path 'objects/pack/*' -type f ! -name '*.pack' ! -name '*.idx' -exec rm {} +
)

# Sorts the repositories within the clone. One that was made inside has nowhere to go outside,
# but a linked worktree shares the clone's refs, and is read with it.
find_nested() {
    (cd "$clone" && find . -name .git -prune -print -o -name '.git*' -type p -print) \
        >"$t/found" 2>>"$tmp/staying" || :
    while IFS= read -r path; do
        [ ! -p "$clone/$path" ] || die "$path is a pipe, on which git would wait"
        inner=${path%/.git} && inner=${inner#./}
        if [ "$inner" = . ] || grep -Fxq -e "$inner" "$kept/parts"; then continue; fi
        printf '%s\0' "$path" | take "$clone" "$t/pointers"
        name=$(find "$t/pointers/$path" -type f -exec sed -n '1s|^gitdir: .*/worktrees/||p' {} + \
            2>/dev/null) || :
        if is_plain "$name" && [ "$name" = "${name##*/}" ] &&
            [ -f "$t/git/worktrees/$name/index" ] && [ ! -e "$t/folder-$name" ]; then
            say "$clone/$inner" >"$t/folder-$name"
            say "/$inner/" | sed 's/[][*?\\]/\\&/g' >>"$t/linked"
        elif view -C "$clone" check-ignore -q "./$inner" 2>/dev/null; then
            say "$inner is a repository that was made inside" >>"$tmp/staying"
        else
            warn "$inner is a repository that was made inside"
        fi
    done <"$t/found"
}

# Brings the view's index up to date with the files of a working tree.
add_edits() {
    view update-index -q --unmerged --ignore-submodules --really-refresh >/dev/null || :
    {
        cat "$t/conflicts"
        view diff-files -z --name-only --ignore-submodules --diff-filter=d
        view ls-files -z --others --exclude-standard --exclude-from="$t/linked"
    } | take "$folder" "$t/edits"
    view diff-files -z --name-only --ignore-submodules --diff-filter=D >"$t/gone"
    [ ! -s "$t/gone" ] || view update-index -z --force-remove --stdin <"$t/gone"
    [ "$verb" != close ] || view ls-files --others --ignored --exclude-standard --directory |
        while IFS= read -r path; do say "${folder#"$work"}/$path"; done |
        cut -c 2- >>"$tmp/ignored"
    # Git does not look into the folder of a submodule that was never checked out.
    view ls-files -z --stage | tr '\0' '\n' | sed -n 's/^160000 [^ ]* 0.//p' |
        while IFS= read -r path; do
            [ -e "$folder/$path/.git" ] || [ ! -d "$folder/$path" ] ||
                [ -z "$(ls -A "$folder/$path")" ] || warn "$path is a submodule with loose files"
        done
    [ -d "$t/edits" ] || return 0
    folder=$t/edits
    (cd "$folder" && find . \( -type f -o -type l \) -print0) |
        view update-index -z --add --replace --stdin
}

# list_edits PREFIX FOLDER: lists a working tree's HEAD, and its edits as a commit on top of that.
# What was staged and then changed again is a commit in between.
list_edits() {
    index=$t/git/${1}index folder=$2
    rm -rf "$t/edits"
    head=$(view rev-parse -q --verify "${1}HEAD^{commit}") || head=
    if branch=$(view symbolic-ref -q "${1}HEAD"); then
        branch=${branch#refs/heads/}
    else
        branch=detached
        [ -n "$head" ] || die "${1}HEAD names no commit"
        say "$head detached"
    fi
    if [ -n "$head" ]; then
        was=$(view rev-list -1 --no-commit-header --format='%T %ct' "$head")
    else
        was="$(view mktree </dev/null) 0"
    fi
    view diff-files -z --name-only --ignore-submodules --diff-filter=U >"$t/conflicts"
    [ ! -s "$t/conflicts" ] || view update-index -z --force-remove --stdin <"$t/conflicts"
    staged=$(view write-tree)
    [ -z "$folder" ] || add_edits
    edited=$(view write-tree)
    if [ "$staged" != "${was% *}" ] && [ "$staged" != "$edited" ]; then
        head=$(commit view "$staged" "${was#* }" 'Staged edits from the sandbox' ${head:+"$head"})
    elif [ "$edited" = "${was% *}" ]; then
        return 0
    fi
    head=$(commit view "$edited" "${was#* }" 'Uncommitted edits from the sandbox' ${head:+"$head"})
    if grep -Fxqs "$head" "$kept/given"; then
        say "$head" >"$t/untouched"
    else
        say "$head uncommitted/$branch"
    fi
}

# Lists refs, stashes, and under the name - whatever only a reflog or an unfinished rebase or
# merge still holds. A branch cannot take one of the names that are given here.
list_commits() {
    view for-each-ref --format='%(objectname) %(refname)' | awk -v known="$t/known" '
        BEGIN { while ((getline line <known) > 0) is_yours[line] }
        sub(/^refs\/heads\//, "", $2) {
            taken = "^(head|earlier|detached|uncommitted|refs|(stash|commit)-[0-9a-f]+)(/|$)"
            print $1, tolower($2) ~ taken ? "commit-" substr($1, 1, 12) : $2
            next
        }
        $2 == "refs/stash" { print $1, "stash-" substr($1, 1, 12); next }
        $2 !~ /^refs\/remotes\// && !($0 in is_yours)'
    cd "$t/git"
    find . \( -path ./objects -o -path ./refs -o -path ./logs/refs/remotes \) -prune -o -type f \
        \( -path '*/logs/*' -o -name '*_HEAD' -o -name MERGE_AUTOSTASH -o -name autostash -o \
        -name orig-head \) ! -name FETCH_HEAD -exec awk '
        function is_id(word) { return word ~ /^[0-9a-f]+$/ && word !~ /^0+$/ && length(word) >= 40 }
        FILENAME == "./logs/refs/stash" && is_id($2) { print $2, "stash-" substr($2, 1, 12) }
        FILENAME ~ /(autostash|AUTOSTASH)$/ && is_id($1) { print $1, "stash-" substr($1, 1, 12) }
        { for (i = 1; i <= 2; i++) if (is_id($i)) print $i, "-" }' {} +
}

# Lists the files of Git LFS that the clone has and you lack.
list_large_files() {
    [ -e "$clone/.git/lfs/objects" ] || return 0
    store=$(yours_path objects)/../lfs/objects
    enter "$clone/.git/lfs/objects"
    find . -type f | while IFS= read -r path; do [ -f "$store/$path" ] || say "$path"; done
}

# Arguments for git that leave out what your refs reach.
not_yours() { sed 's/ .*//; s/^/^/' "$t/known"; }

# Writes $t/work, with "ID NAME" for all that the clone holds, and $t/new, with those lines that
# no ref of yours reaches.
survey() {
    [ -e "$clone" ] || [ -h "$clone" ] || return 0
    [ -e "$repo/.git" ] || die "$repo is no longer a repository"
    start_view
    fill_view
    : >"$t/linked"
    [ -n "$part" ] || find_nested
    yours show-ref --head >"$t/known" || [ $? = 1 ]
    {
        attempt list_commits
        attempt list_edits '' "$clone"
        for linked in "$t"/git/worktrees/*/HEAD; do
            [ -f "$linked" ] || continue
            linked=${linked#"$t/git/worktrees/"} && linked=${linked%/HEAD}
            attempt list_edits "worktrees/$linked/" "$(cat "$t/folder-$linked" 2>/dev/null || :)"
        done
    } >"$t/listed"
    attempt list_large_files >"$t/large"

    # A reflog may outlast its commits. From here on, a line starts with the commit that it means.
    awk '{ print $1 "^{commit}" }' "$t/listed" | view cat-file --batch-check='%(objectname)' |
        paste -d ' ' - "$t/listed" | awk '
        $2 == "missing" { if ($4 != "-") print $4, "names no commit" | "cat >&2"; next }
        !seen[$0]++ { print $1, $2, ($3 != "-" && used[$3]++ ? "commit-" substr($2, 1, 12) : $3) }
        ' >"$t/commits"
    { cut -d ' ' -f 1 "$t/commits" && not_yours; } |
        view rev-list --stdin >"$t/unreached" || cut -d ' ' -f 1 "$t/commits" >"$t/unreached"
    cut -d ' ' -f 2- "$t/commits" >"$t/work"
    awk -v known="$t/known" -v unreached="$t/unreached" '
        BEGIN {
            while ((getline <known) > 0) is_yours[$1]
            while ((getline <unreached) > 0) is_new[$1]
        }
        $1 in is_new || ($1 != $2 && !($2 in is_yours)) { print $2, $3 }' "$t/commits" >"$t/new"
}

# ---- open ----

# Writes a pack of what the commits and trees on standard input need, for the clone's objects.
pack_into() {
    mkdir -p "$1"
    yours pack-objects -q --revs --delta-base-offset --stdout >"$1/new.pack"
    name=$(yours index-pack "$1/new.pack")
    for file in "$1"/new.*; do mv "$file" "$1/pack-$name.${file##*.}"; done
}

your_branches() { yours for-each-ref --format='%(objectname) %(refname:lstrip=2)' refs/heads; }
as_remote_branches() { sed 's|\([^ ]*\) \(.*\)|create refs/remotes/outside/\2 \1|'; }

your_excludes() (
    cd "$repo"
    excludes=$(yours config --path core.excludesFile) ||
        excludes=${XDG_CONFIG_HOME:-$HOME/.config}/git/ignore
    for file in "$excludes" "$(yours_path info/exclude)"; do
        [ ! -f "$file" ] || { cat "$file" && echo; }
    done
)

# Your .gitattributes files as one, with those of deeper folders later. They settle line endings.
your_attributes() {
    yours ls-files ':(glob)**/.gitattributes' | awk -F / '!/[" ]/ { print NF, $0 }' | sort -n |
        while read -r _ path; do
            yours cat-file blob ":./$path" 2>/dev/null | awk -v at="${path%.gitattributes}" '
                at == "" { print; next }
                NF > 1 && $1 !~ /^["#[]/ { print at (sub(/^\//, "") || $1 ~ /\// ? "" : "**/") $0 }'
        done
}

# Nobody else can reach the clone yet, so git may still run in it.
make_clone() (
    your_index=$(yours_path index)
    [ ! -f "$your_index" ] || cp -p "$your_index" "$t/index"
    use_index "$t/index"
    head=$(yours rev-parse -q --verify HEAD) || head=
    # An index with conflicts makes no tree, and its changes then go in as edits.
    staged=$(yours write-tree 2>/dev/null) || staged=$(yours rev-parse 'HEAD^{tree}')
    plain_git init -q --template= --object-format="$(yours rev-parse --show-object-format)" "$clone"
    cd "$clone"

    objects=$(yours_path objects)
    [ ! -f "${objects%/*}/shallow" ] || cp "${objects%/*}/shallow" .git
    your_branches >"$kept/sent-$number"
    yours for-each-ref --format='create %(refname) %(objectname)' refs/tags >"$t/tags"
    awk -v more="$staged $head" 'BEGIN { for (i = split(more, ids); i; i--) print ids[i] }
        { print $1 == "create" ? $3 : $1 }' "$kept/sent-$number" "$t/tags" |
        pack_into "$clone/.git/objects/pack"
    if branch=$(yours symbolic-ref -q HEAD); then
        plain_git symbolic-ref HEAD "$branch"
    else
        say "$head" >.git/HEAD
    fi
    {
        as_remote_branches <"$kept/sent-$number"
        cat "$t/tags"
        [ -z "$head" ] || [ -z "$branch" ] || say "create $branch $head"
    } | plain_git update-ref --stdin
    for key in user.name user.email; do
        ! value=$(yours config "$key") || plain_git config "$key" "$value"
    done
    mkdir .git/info .git/hooks
    your_excludes | tee .git/info/exclude >"$kept/exclude-$number"
    your_attributes >"$kept/attributes-$number"

    plain_git read-tree --reset -u "$staged"
    yours diff -z --name-only --no-renames --ignore-submodules "$staged" -- >"$t/changed"
    yours ls-files -z --others --exclude-standard >"$t/untracked"
    yours diff -z --name-only --no-renames --ignore-submodules --diff-filter=d "$staged" -- |
        cat - "$t/untracked" >"$t/present"
    xargs -0 rm -f -- <"$t/changed" 2>/dev/null || :
    find . -depth -type d ! -name . ! -path './.git/*' -empty -exec rmdir {} ';'
    take "$repo" "$clone" together <"$t/present"
    [ -n "$part" ] || [ ! -f "$project/.sandbox/include" ] ||
        yours ls-files -z --others --ignored --exclude-from="$project/.sandbox/include" |
        take "$repo" "$clone" together
    [ ! -d "$objects/../lfs/objects" ] || copy_large_files "$objects/../lfs/objects"

    {
        yours ls-files -z --stage | tr '\0' '\n' | sed -n 's/^160000 [^ ]* 0.//p' | tee "$t/modules"
        tr '\0' '\n' <"$t/untracked" | sed -n 's|/$||p'
    } | while IFS= read -r path; do
        mkdir -p "./$path"
        [ ! -e "$repo/$path/.git" ] || say "${part:+$part/}$path" >>"$kept/parts"
    done
    [ ! -s "$t/modules" ] || plain_git config submodule.active .
)

# The files of Git LFS are checked out as pointers, for `git lfs checkout` to fill in inside.
copy_large_files() {
    yours grep --cached -h -a --no-color --no-line-number --no-column \
        -E '^oid sha256:[0-9a-f]{64}$' -- ':(attr:filter=lfs)' |
        sed 's|.*:\(\(..\)\(..\).*\)|\2/\3/\1|' | tr '\n' '\0' |
        take "$(cd -P "$1" && pwd)" "$clone/.git/lfs/objects" 2>/dev/null
}

# Your own uncommitted edits are not the sandbox's work, for as long as it leaves them as they are.
note_given() {
    if [ -s "$t/changed" ] || [ -s "$t/present" ] || ! yours diff --cached --quiet; then
        attempt survey
        [ ! -f "$t/new" ] || sed -n 's| uncommitted/.*||p' "$t/new" >>"$kept/given"
    fi
}

# Files are made here and then renamed into place, since a rename follows no link.
send_commits() {
    [ -e "$repo/.git" ] && [ -e "$clone" ] || return 0
    your_branches >"$t/branches"
    ! cmp -s "$t/branches" "$kept/sent-$number" || return 0
    {
        cut -d ' ' -f 1 "$t/branches"
        cut -d ' ' -f 1 "$kept/sent-$number" | yours cat-file --batch-check='^%(objectname)' |
            sed '/ missing$/d'
    } | pack_into "$t/pack"
    start_view
    say 'ref: refs/heads/main' >"$t/git/HEAD"
    mkdir -p "$t/git/refs/remotes/outside"
    as_remote_branches <"$t/branches" | view update-ref --stdin
    enter "$clone/.git/objects/pack"
    mv -f "$t"/pack/*.pack "$t"/pack/*.idx .
    enter "$clone/.git/refs"
    [ -e remotes ] || mkdir remotes
    enter "$clone/.git/refs/remotes"
    if [ -e outside ] || [ -h outside ]; then mv outside "$t/replaced"; fi
    mv "$t/git/refs/remotes/outside" .
    mv "$t/branches" "$kept/sent-$number"
}

# Docker makes a folder of a mount's source that is missing.
make_link() {
    [ -h "$1" ] || [ ! -e "$1" ] || rmdir "$1" ||
        die "Move $project/$1 away, since the link to the clone belongs there."
    [ "$(readlink "$1")" = "$2" ] || ln -sfn "$2" "$1"
}

open_clone() {
    [ -z "$is_in_memory" ] || die "Run \`export\` and then \`close\` first."
    if [ -e "$work" ] || [ -h "$work" ]; then
        for_each_repository attempt send_commits
        report "Some of your new commits were not brought in:" "$tmp/problems" >&2
    else
        ! git check-ignore -q . || [ -z "$prefix" ] || die "Git ignores $project."
        rm -rf "$kept" "$kept".closed-* 2>/dev/null || :
        mkdir "$kept"
        echo >"$kept/parts"
        # It gets its name last, so an `open` that is cut short leaves no half of a clone.
        work=$kept/new
        for_each_repository make_clone
        mkdir -p "$work$prefix"
        for_each_repository note_given
        mv "$work" "$kept/work"
        work=$kept/work
    fi
    say "$project" >"$kept/project"
    (enter "$work$prefix") || exit 1
    [ ! -d .sandbox ] || make_link .sandbox/work "$work$prefix"
    [ ! -d .sandbox ] || [ -z "$prefix" ] || make_link .sandbox/repository "$work"
    say "$work$prefix"
}

# ---- export ----

# Takes lines of $t/new. Git checks each object as it arrives, and then that none is missing.
fetch() {
    cut -d ' ' -f 1 >"$t/wanted"
    not_yours | cat "$t/wanted" - |
        view pack-objects -q --revs --delta-base-offset --stdout |
        yours index-pack --strict --stdin >/dev/null &&
        yours rev-list --quiet --objects --stdin --not --all <"$t/wanted"
}

# Takes commits, and keeps those that no ref reaches as parents of sandbox/earlier.
shelve() {
    yours rev-list --parents --stdin --not "$@" --all >"$t/loose"
    [ -s "$t/loose" ] || return 0
    shelf=$(yours rev-parse -q --verify refs/remotes/sandbox/earlier) || shelf=
    tips=$(awk '{ all[$1]; for (i = 2; i <= NF; i++) below[$i] }
        END { for (id in all) if (!(id in below)) print id }' "$t/loose")
    tree=$(yours rev-parse "$(sed '1!d; s/ .*//' "$t/loose")^{tree}")
    # shellcheck disable=SC2086 # lists of commits
    tips=$(commit yours "$tree" "$(date +%s)" 'Work that the sandbox left behind' $shelf $tips)
    set_ref earlier "$tips" "$shelf"
    : >"$t/shelved"
}

# Only an export that was killed leaves locks here, since exports take turns.
unlock_refs() {
    refs=$(yours_path refs/remotes/sandbox)
    [ ! -d "$refs" ] || find "$refs" -name '*.lock' -type f -exec rm {} +
}

set_ref() {
    yours update-ref --no-deref --create-reflog -m 'sandbox: export' \
        "refs/remotes/sandbox/$1" "$2" "$3"
}

# No ref is ever deleted, and what one held stays within reach. A name that clashes with an
# earlier one, as a/b does with a, gives way to one that is made from the commit.
store_refs() {
    while read -r id name; do
        [ "$name" != - ] || continue
        if ! grep -Fxq "$id refs/remotes/sandbox/$name" "$t/known"; then
            old=$(yours show-ref --verify --hash "refs/remotes/sandbox/$name" 2>/dev/null) || old=
            [ -z "$old" ] || shelve "$id" --exclude="refs/remotes/sandbox/$name" <<END
$old
END
            if ! set_ref "$name" "$id" "$old" 2>/dev/null; then
                name=commit-$(printf %.12s "$id")
                grep -Fxq "$id refs/remotes/sandbox/$name" "$t/known" || set_ref "$name" "$id" ''
            fi
        fi
        say "$id $name"
    done <"$t/arrived" >"$t/stored"
    cut -d ' ' -f 1 "$t/arrived" | shelve
}

# A file of Git LFS is named by its SHA-256, which has to be true before it joins yours.
store_large_files() {
    store=$(yours_path objects)/../lfs/objects
    tr '\n' '\0' <"$t/large" | take "$clone/.git/lfs/objects" "$t/lfs"
    while IFS= read -r path; do
        sum=
        [ -h "$t/lfs/$path" ] ||
            sum=$({ sha256sum 2>/dev/null || shasum -a 256; } <"$t/lfs/$path" | cut -c 1-64)
        if [ "$path" = "$(say "$sum" | sed 's|\(..\)\(..\).*|./\1/\2/&|')" ]; then
            mkdir -p "$store/${path%/*}"
            cat "$t/lfs/$path" >"$store/$path.part"
            mv "$store/$path.part" "$store/$path"
        else
            warn ".git/lfs/objects/${path#./} is not what its name says"
        fi
    done <"$t/large"
}

store() {
    [ -f "$t/new" ] || return 0
    export GIT_NO_LAZY_FETCH=1
    ! yours config remote.sandbox.url >/dev/null ||
        die "$repo has a remote named sandbox, whose branches would be overwritten; rename it"
    [ ! -s "$t/large" ] || attempt store_large_files
    cp "$t/work" "$t/arrived"
    # One bad commit does not hold up the others.
    if [ -s "$t/new" ] && ! fetch <"$t/new" 2>/dev/null; then
        while read -r id name; do
            if ! say "$id" | fetch; then
                warn "$id ($name) was refused"
                grep -v "^$id " "$t/arrived" >"$t/rest" || :
                mv "$t/rest" "$t/arrived"
            fi
        done <"$t/new"
    fi
    unlock_refs
    store_refs
}

# Lists what merging a commit would change among the files that tools obey: those with such a
# name, your hooks, what links among these lead to, new links and submodules, and files that git
# ignores here, which a merge overwrites without a word.
list_obeyed() (
    tip=$1 name=$2
    set -f --
    for pattern in $obeyed; do
        set -- "$@" ":(glob,icase)**/$pattern" ":(glob,icase)**/$pattern/**"
    done
    cd "$repo"
    hooks=$(git rev-parse --path-format=absolute --git-path hooks)
    {
        say "$hooks"
        [ ! -d "$hooks" ] || find "$hooks" -type l
        yours ls-files -z --cached --others --directory -- "$@" | tr '\0' '\n'
    } >"$t/candidates"
    while IFS= read -r path; do
        [ "$path" = "$hooks" ] || { [ -h "$path" ] && path=$(readlink -f -- "$path"); } || continue
        case $path in "$repo"/?*) set -- "$@" ":(literal,icase)${path#"$repo"/}" ;; esac
    done <"$t/candidates"

    empty=$(yours hash-object -t tree /dev/null)
    for base in $(yours merge-base --all HEAD "$tip" 2>/dev/null || say "$empty"); do
        say "$base $tip"
    done >"$t/pairs"
    case $name in stash-*)
        ! untracked=$(yours rev-parse -q --verify "$tip^3") || say "$empty $untracked" >>"$t/pairs"
        ;;
    esac
    use_index "$t/merged"
    while read -r base tip; do
        yours diff-tree -r --name-only "$base" "$tip" -- "$@"
        yours diff-tree -r "$base" "$tip" >"$t/raw"
        grep '^:[0-7]* 1[26]0000 ' "$t/raw" | cut -f 2
        cut -f 2 "$t/raw" >"$t/touched"
        yours read-tree "$tip"
        yours ls-files --cached --ignored --exclude-standard | grep -Fx -f "$t/touched" || :
    done <"$t/pairs"
)

# Speaks of all that you have not merged, so an export that was cut short leaves nothing unsaid.
describe() {
    [ -f "$t/stored" ] || return 0
    git=git
    [ -z "$part" ] || git="git -C $(quoted "$repo")"
    head=$(yours rev-parse -q --verify HEAD) || head=
    while read -r id name; do
        yours rev-list --no-commit-header --format='%h %s' "$id" --not --branches ${head:+"$head"} \
            >"$t/log"
        state='arrived earlier'
        ! grep -q "^$id " "$t/new" || state=new
        [ -s "$t/log" ] || [ "$state" = new ] || continue
        count=$(($(wc -l <"$t/log")))
        say "${part:+$part: }sandbox/$name: $count to merge, $state" | show | cut -c 5-
        sed '10q' "$t/log" | cut -c 1-100 | show
        list_obeyed "$id" "$name" >"$t/obeyed"
        sort -u -o "$t/obeyed" "$t/obeyed"
        report '  It changes files that tools obey. Read these first:' "$t/obeyed"
        # The name has to be safe to paste, and to mean no branch or tag of your own.
        ref=sandbox/$name
        is_plain "$name" && [ "$(yours rev-parse "$ref" 2>/dev/null)" = "$id" ] || ref=$id
        case $name in
        stash-*) say "  $git stash apply $ref" ;;
        refs/*) ;;
        *) say "  $git merge $ref" ;;
        esac
    done <"$t/stored"
    [ ! -s "$t/large" ] || say "Files of Git LFS: $(($(wc -l <"$t/large")))"
    [ ! -e "$t/shelved" ] ||
        say "Work that was reset, rewritten or replaced is kept: $git log --graph sandbox/earlier"
}

export_work() {
    for_each_repository attempt survey
    for_each_repository attempt store
    for_each_repository attempt describe >"$tmp/said"
    cat "$tmp/said"
    [ -s "$tmp/said" ] || [ -s "$tmp/problems" ] || say 'Nothing waits to be merged.'
    report 'This stays in the clone, where git ignores it:' "$tmp/staying"
    report "This could not be exported from $work:" "$tmp/problems" >&2
    [ ! -s "$tmp/problems" ]
}

# ---- status and close ----

# report HEADING FILE
report() {
    [ -s "$2" ] || return 0
    say "$1"
    show <"$2"
}

list_unexported() {
    [ -f "$t/new" ] || return 0
    # Commits in a reflog are mostly those of the branches, and are then not mentioned apart.
    {
        awk '$2 != "-" { print $2 }' "$t/new"
        { awk '{ print ($2 == "-" ? "" : "^") $1 }' "$t/new" && not_yours; } |
            view rev-list --stdin | sed '1!d; s/.*/commits that were reset or rewritten/'
        sed '1!d; s/.*/files of Git LFS/' "$t/large"
    } | while IFS= read -r what; do say "${part:+$part: }$what"; done
}

# Leaves $tmp/unexported empty only if everything was read, and is safe with you.
take_stock() {
    for_each_repository attempt survey
    for_each_repository attempt list_unexported >"$tmp/unexported"
    report 'Not exported:' "$tmp/unexported"
    cat "$tmp/staying" >>"$tmp/problems"
    report "This cannot be exported from $work:" "$tmp/problems"
    cat "$tmp/problems" >>"$tmp/unexported"
}

# You may have dropped the edits that the clone was given, because it had them.
keep_untouched() {
    [ -s "$t/untouched" ] || return 0
    fetch <"$t/untouched"
    unlock_refs
    shelve <"$t/untouched"
}

close_clone() {
    if [ -e "$work" ] || [ -h "$work" ]; then
        if [ -n "$discard" ]; then
            # It only says what goes, so a full disk is no reason to stop.
            set +e
            (set -e && take_stock)
            set -e
        else
            take_stock
            [ ! -s "$tmp/unexported" ] ||
                die "The clone stays. Run \`export\`, or \`close --discard\` to lose this."
            for_each_repository attempt keep_untouched
            report 'The clone stays, since its edits could not be kept:' "$tmp/problems" >&2
            [ ! -s "$tmp/problems" ] || exit 1
        fi
        report 'These files, which git ignores, go with the clone:' "$tmp/ignored"
    fi
    for link in .sandbox/work .sandbox/repository; do [ ! -h $link ] || rm $link; done
    [ -e "$kept" ] || return 0
    # Under another name, what cannot be removed is in the way of no later `open`.
    closed=$kept.closed-$(date +%s)-$$
    mv "$kept" "$closed"
    rm -rf "$closed" 2>/dev/null || {
        find "$closed" -type d ! -perm -700 -exec chmod u+rwx {} ';' 2>/dev/null || :
        rm -rf "$closed" 2>/dev/null
    } || warn "Some files are another user's. To remove them: sudo rm -rf $(quoted "$closed")"
    say 'The clone is closed.'
}

# ---- Where things are ----

# Sets $kept, the folder with the clone and this script's notes on it, of which a sandbox gets
# only the clone.
find_clone() {
    case ${XDG_STATE_HOME:-} in /*) root=$XDG_STATE_HOME ;; *) root=$HOME/.local/state ;; esac
    (umask 077 && mkdir -p "$root/sandbox-copies")
    root=$(cd -P "$root/sandbox-copies" && pwd)
    case $project/ in "$root"/*) die 'Run this in your project, and not in its clone.' ;; esac
    top=$(git rev-parse --show-toplevel) || die 'Work returns as commits, so run "git init" first.'
    case $root/ in "$top"/*) die "Set XDG_STATE_HOME to a folder outside $top." ;; esac
    prefix=$(git rev-parse --show-prefix) && prefix=${prefix:+/${prefix%/}}
    kept=$root/$(digest "$project")
    scratch=$kept.tmp

    # An earlier form of this script kept its copy in memory. That is exported like a clone.
    is_in_memory=
    linked=$(readlink .sandbox/work) || linked=
    old=sandbox-copy-$(say "$project" | cksum | cut -d ' ' -f 1)
    for place in "${XDG_RUNTIME_DIR:-}" "/run/user/$(id -u)" "${linked%/"$old"/work}"; do
        [ -f "$place/$old/exported" ] || continue
        place=$(cd -P "$place/$old" && pwd)
        case $place in "$root"/* | "$top"/*) continue ;; */"$old") ;; *) continue ;; esac
        kept=$place is_in_memory=yes linked=
        echo >"$kept/parts"
        warn "A copy in $kept is in memory, and is gone when you log out."
        break
    done
    work=$kept/work

    # The link is never trusted, but after a project has moved it is the last trace of a clone.
    other=${linked%/work"$prefix"}
    if [ "$other" != "$kept" ] && [ -f "$other/project" ] && [ -d "$linked" ]; then
        owner=$(cat "$other/project")
        if [ "$owner" = "$project" ] || [ ! -d "$owner" ]; then
            warn 'This project has a clone in another place:'
            say "$other" | show >&2
            die "Rename that folder to $(quoted "$kept"), or remove the link .sandbox/work."
        fi
    fi
}

# Worktrees of one repository share sandbox/*, and so they share the lock.
take_turn() {
    lock=$root/$(digest "$(git rev-parse --path-format=absolute --git-common-dir)").lock
    waited=0
    until ln -s $$ "$lock" 2>/dev/null; do
        [ $((waited += 1)) -le 120 ] ||
            die "If this script is not running, remove $(quoted "$lock")."
        holder=$(readlink "$lock") || continue
        if kill -0 "$holder" 2>/dev/null; then sleep 1; else rm -f "$lock"; fi
    done
    trap 'rm -rf "$scratch" "$lock" 2>/dev/null || :' EXIT
    trap 'exit 1' HUP INT TERM
    tmp=$scratch/$$
    rm -rf "$scratch" 2>/dev/null || :
    mkdir -p "$tmp"
    : >"$tmp/problems" && : >"$tmp/staying" && : >"$tmp/ignored"
}

case $#:$* in
1:open | 1:export | 1:status | 1:close | '2:close --discard') verb=$1 discard=${2:-} ;;
*) warn "usage: $0 open | export | status | close [--discard]" && exit 2 ;;
esac
index='' folder='' part=''
# The project is the folder that holds .sandbox, or else the current one.
case /$0 in */.sandbox/copy.sh) cd "$(dirname "$0")/.." ;; esac
project=$(pwd -P)
find_clone
take_turn
case $verb in
open) open_clone ;;
close) close_clone ;;
export)
    [ -e "$work" ] || die "There is no clone. Run \`open\` first."
    export_work
    ;;
status)
    [ -e "$work" ] || { say 'There is no clone.' && exit; }
    take_stock
    [ -s "$tmp/unexported" ] || say 'Everything is exported.'
    ;;
esac
