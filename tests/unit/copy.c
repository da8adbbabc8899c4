/* The script that `fix` adds for a private clone: what goes in, what comes back, and what stays. */
#include "scan/project/project.h"
#include "tests/support/copies.h"

#include <unistd.h>

TestSuite(copy, .init = start_project);

static void open_and(const char *commands)
{
    copy_does("open", 0);
    inside(commands);
}

/* Asserts that `close` refuses before an export and not after it. Returns what the export said. */
static const char *export_and_close(void)
{
    assert_has(copy_does("status", 0), "Not exported");
    copy_does("close", 1);
    const char *said = copy_does("export", 0);
    assert_text(copy_does("status", 0), "Everything is exported.\n");
    copy_does("close", 0);
    return said;
}

static const char *fetched(const char *revision)
{
    return outside(FORMAT("git show 'sandbox/%s'", revision));
}

Test(copy, random_working_days_lose_no_work_and_change_nothing_outside)
{
    play_working_days(0, 3);
}

Test(copy, the_clone_has_the_users_edits_and_none_of_their_secrets)
{
    outside("git remote add origin https://me:made-up@example.com/x; echo made-up >.env\n"
            "echo '# made-up' >.git/hooks/pre-commit; echo /local >.git/info/exclude\n"
            "echo made-up >local; git config --global core.excludesFile '~/ignore'\n"
            "echo '*.key' >~/ignore; echo made-up >a.key; echo made-up >>main.c; git stash -q\n"
            "echo staged >new.c; git add new.c; echo edited >>new.c; echo mine >notes; rm main.c");
    const char *clone = copy_try("open").out;
    assert_text(outside("readlink .sandbox/work"), clone);
    cr_assert(text_starts(clone, scratch("home/.local/state/")), "%s", clone);
    assert_text(inside("git status --short"), " D main.c\nAM new.c\n?? notes\n");
    assert_text(inside("grep -r made-up . || :; find . -type f -links +1"), "");
    assert_lacks(inside("git cat-file --batch-all-objects --batch | tr -d '\\0'"), "made-up");
    assert_text(copy_does("status", 0), "Everything is exported.\n");
    copy_does("close", 0);
    assert_text(outside("ls .sandbox; ls -A ~/.local/state/sandbox-copies"), "");
}

Test(copy, edits_that_the_user_gave_the_clone_and_then_dropped_outlast_a_close)
{
    outside("echo mine >notes; copy open; rm notes");
    copy_does("close", 0);
    assert_text(fetched("earlier:notes"), "mine\n");
}

Test(copy, line_endings_follow_the_users_attributes)
{
    outside(
        "mkdir win; echo '*.bat eol=crlf' >.gitattributes; echo '*.cmd eol=crlf' "
        ">win/.gitattributes\n"
        "for f in a.bat win/b.cmd; do printf 'a\\r\\n' >$f; done; git add -A; git commit -qm A");
    open_and("touch a.bat win/b.cmd");
    assert_text(copy_does("status", 0), "Everything is exported.\n");
    inside("printf 'b\\r\\n' >>win/b.cmd");
    export_and_close();
    assert_text(fetched("uncommitted/main:win/b.cmd"), "a\nb\n");
}

Test(copy, with_a_full_disk_only_a_discard_removes_the_clone)
{
    open_and("echo new >new.c");
    outside("trap '' XFSZ; ulimit -f 0; ! copy close >/dev/null 2>&1");
    inside("test -f new.c");
    outside("trap '' XFSZ; ulimit -f 0; copy close --discard >/dev/null 2>&1");
    assert_text(copy_does("status", 0), "There is no clone.\n");
}

Test(copy, ignored_files_go_in_when_they_are_asked_for)
{
    outside("mkdir -p node_modules/a; echo 1 >node_modules/a/i.js; echo made-up >.env\n"
            "echo node_modules >.sandbox/include");
    open_and("test -f node_modules/a/i.js; test ! -e .env");
    assert_has(copy_does("close", 0), "go with the clone:\n    node_modules/\n");
}

Test(copy, switching_branches_and_stashing_delete_nothing_outside)
{
    outside("echo mine >notes");
    open_and("git checkout -qb topic; echo new >new.c; git add new.c; git commit -qm New");
    assert_has(copy_does("export", 0), "\n  git merge sandbox/topic\n");
    inside("git checkout -q main; git stash -qu");
    assert_has(export_and_close(), "\n  git stash apply sandbox/stash-");
    assert_text(outside("git merge -q sandbox/topic; cat new.c notes"), "new\nmine\n");
    assert_has(outside("git reflog show sandbox/topic"), "sandbox: export");
}

Test(copy, a_commit_outlasts_a_log_out_and_a_close)
{
    open_and("git commit -q --allow-empty -m Precious");
    tree_remove(scratch("run"));
    assert_has(copy_does("close", 1), "Not exported:\n    main\n");
    assert_has(export_and_close(), "Precious");
    assert_has(fetched("main"), "Precious");
    open_and("git commit -q --allow-empty -m Worthless");
    copy_does("close --discard", 0);
    assert_text(copy_does("status", 0), "There is no clone.\n");
}

Test(copy, a_later_clone_displaces_no_work_of_an_earlier_one)
{
    open_and("git commit -q --allow-empty -m First; echo first >notes");
    export_and_close();
    open_and("git commit -q --allow-empty -m Second; echo second >notes");
    assert_has(export_and_close(), "git log --graph sandbox/earlier");
    assert_has(outside("git log -p sandbox/earlier"), "+first");
    assert_text(fetched("uncommitted/main:notes"), "second\n");
}

Test(copy, no_filter_of_the_users_runs_on_the_sandboxs_word)
{
    outside("echo weights >model.bin; for way in clean smudge; do\n"
            "git config --global filter.lfs.$way \"touch $SCRATCH/ran; echo pointer\"; done");
    open_and("echo '*.bin filter=lfs' >.gitattributes; echo '* text' >>.gitattributes\n"
             "printf 'a\\r\\n' >dos.txt");
    assert_has(export_and_close(), "Read these first:\n    .gitattributes\n");
    cr_assert_not(is_file(scratch("ran")));
    assert_text(fetched("uncommitted/main:model.bin"), "weights\n");
    assert_text(fetched("uncommitted/main:dos.txt"), "a\r\n");
}

Test(copy, a_file_that_is_renamed_to_a_hidden_name_arrives)
{
    outside("echo rules >eslintrc.json; git add -A; git commit -qm Rules");
    open_and("mv eslintrc.json .eslintrc.json");
    assert_has(export_and_close(), "Read these first:\n    .eslintrc.json\n");
    assert_text(outside("git merge -q sandbox/uncommitted/main; ls -A | grep eslint"),
                ".eslintrc.json\n");
}

Test(copy, edits_close_to_each_other_on_both_sides_merge)
{
    open_and("sed -i s/3/inside/ main.c");
    outside("sed -i s/5/outside/ main.c; git commit -qam Mine");
    export_and_close();
    assert_text(outside("git merge -q --no-edit sandbox/uncommitted/main >&2; cat main.c"),
                "1\n2\ninside\n4\noutside\n6\n7\n");
}

Test(copy, a_log_that_is_being_written_and_large_ignored_folders_hold_nothing_up)
{
    open_and("mkdir node_modules; truncate -s 300M node_modules/big; echo new >new.c; : >log");
    pid_t writer =
        start_shell("project/.sandbox/work", "while [ ! -e $SCRATCH/stop ]; do echo x >>log\n"
                                             "echo x >brief; rm brief; sleep 0.002; done");
    /* No file of over 10 MB can be made. */
    struct outcome exported =
        finish_command(start_shell("project", "ulimit -f 20000; copy export"));
    scratch_file("stop", "");
    finish_command(writer);
    cr_assert(exported.status == 0, "%s", exported.err);
    assert_text(outside("git ls-tree --name-only sandbox/uncommitted/main log new.c node_modules"),
                "log\nnew.c\n");
}

Test(copy, what_cannot_be_read_is_named_and_is_no_deletion)
{
    open_and("mkdir shut fixed; echo a >shut/a; echo b >fixed/b; echo c >>main.c\n"
             "chmod 0 shut main.c; chmod 555 fixed");
    const char *said = copy_does("export", 1);
    assert_has(said, "main.c cannot be copied");
    assert_has(said, "shut/");
    assert_text(outside("git diff --name-status main sandbox/uncommitted/main"), "A\tfixed/b\n");
    copy_does("close", 1);
    assert_lacks(copy_does("close --discard", 0), "sudo");
    assert_text(outside("ls ~/.local/state/sandbox-copies"), "");
}

Test(copy, a_folder_of_another_users_blocks_neither_close_nor_open)
{
    if (geteuid() != 0)
        cr_skip_test("only root can give a file away");
    open_and("mkdir out; echo a >out/a");
    cr_assert_eq(COMMAND("chown", "-R", "4321", "project/.sandbox/work/out").status, 0);
    copy_does("export", 0);
    assert_has(copy_does("close", 0), "sudo rm -rf '");
    open_and("test ! -e out");
    assert_text(fetched("uncommitted/main:out/a"), "a\n");
}

Test(copy, export_names_every_place_that_the_sweep_knows)
{
    const json_t *table = read_json(SOURCE_DIR "/harness/guest/tables/places.json");
    json_t *held = kept(split_words("compose.yaml docker/Dockerfile box/profile.json bare/HEAD"));
    EACH (place, get_member(table, "workspace")) {
        const char *end = text_ends(text_of(place), "/") ? "file" : "";
        /* No commit can hold these. */
        if (text_starts(text_of(place), ".git/"))
            continue;
        push(held, make_format("%s%s", text_of(place), end));
        push(held, make_format("deep/er/%s%s", text_of(place), end));
    }
    open_and("echo new >main.c");
    EACH (path, held)
        scratch_file(FORMAT("project/.sandbox/work/%s", text_of(path)), "obey me\n");
    const char *said = copy_does("export", 0);
    EACH (path, held)
        assert_has(said, FORMAT("\n    %s\n", text_of(path)));
    assert_lacks(said, "main.c");
}

Test(copy, export_names_hooks_linked_settings_and_files_that_the_user_ignores)
{
    outside("mkdir githooks box tools; touch githooks/a box/devcontainer.json tools/check\n"
            "git config core.hooksPath githooks; ln -s box .devcontainer\n"
            "ln -s ../tools/check githooks/pre-push; git add -A; git commit -qm Tools");
    open_and("mkdir -p lib/node_modules; for f in githooks/b box/devcontainer.json tools/check \\\n"
             "tools/other lib/node_modules/x; do echo obey >$f; done; ln -s / up; git add -Af; git "
             "commit -qm A");
    assert_has(export_and_close(), "first:\n    box/devcontainer.json\n    githooks/b\n"
                                   "    lib/node_modules/x\n    tools/check\n    up\n  git merge");
}

Test(copy, a_merge_that_undoes_the_users_setting_is_named)
{
    copy_does("open", 0);
    outside("echo safe >.envrc; git add -A; git commit -qm Safe");
    open_and("git commit -q --allow-empty -m Work; git merge -q -s ours --no-edit outside/main");
    assert_has(export_and_close(), "first:\n    .envrc\n");
}

Test(copy, a_later_open_brings_in_new_commits_and_leaves_the_work_alone)
{
    open_and("echo new >new.c");
    outside("git commit -q --allow-empty -m Later; git branch topic/a");
    open_and("git fsck");
    assert_text(inside("git log -1 --format=%s outside/topic/a; git status --short"),
                "Later\n?? new.c\n");
}

Test(copy, it_works_from_a_worktree_beside_another_and_with_no_runtime_folder)
{
    outside("git worktree add -q ../second -b second");
    open_and("echo one >notes");
    shell_in("second", "unset XDG_RUNTIME_DIR; clone=$(copy open); test -d $clone/.git\n"
                       "git -C $clone commit -q --allow-empty -m Two; echo two >$clone/notes");
    export_and_close();
    shell_in("second", "unset XDG_RUNTIME_DIR; copy export; copy close");
    assert_text(fetched("uncommitted/main:notes"), "one\n");
    assert_text(fetched("uncommitted/second:notes"), "two\n");
    assert_has(fetched("second"), "Two");
}

Test(copy, no_tool_can_ask_a_question_at_the_users_terminal)
{
    scratch_file("bin/rm", FORMAT("#!/bin/sh\n[ ! -t 0 ] || touch %s\nexec /bin/rm \"$@\"\n",
                                  scratch("asked")));
    const char *said = outside(
        FORMAT("chmod +x %s; PATH=%s:$PATH\n"
               "script -qec \"sh $COPY open && sh $COPY export && sh $COPY close\" /dev/null",
               scratch("bin/rm"), scratch("bin")));
    assert_has(said, "The clone is closed.");
    cr_assert_not(is_file(scratch("asked")));
}

Test(copy, a_project_in_a_subfolder_gets_that_folder_of_the_clone)
{
    outside("mkdir -p 'my api/.sandbox'; echo a >'my api/a'; cp $COPY 'my api/.sandbox'\n"
            "echo /work >'my api/.sandbox/.gitignore'; sh 'my api/.sandbox/copy.sh' open\n"
            "cd 'my api'; echo b >>.sandbox/work/a; mkdir .sandbox/work/node_modules\n"
            "echo c >.sandbox/work/node_modules/c; sh .sandbox/copy.sh export; copy close");
    assert_text(outside("git diff --name-only main sandbox/uncommitted/main | grep -v sandbox/"),
                "my api/a\n");
    assert_text(fetched("uncommitted/main:my api/a"), "a\nb\n");
}

Test(copy, it_works_before_the_first_commit_and_not_without_a_repository)
{
    outside("rm -rf .git");
    assert_has(copy_does("open", 1), "git init");
    outside("git init -q");
    open_and("git add -A; git commit -qm First; echo more >>main.c");
    export_and_close();
    assert_has(fetched("main"), "First");
    assert_has(fetched("uncommitted/main:main.c"), "more");
}

Test(copy, it_works_with_a_shallow_a_detached_and_a_sha256_repository)
{
    const char *const makings[] = {
        "git commit -q --allow-empty -m Two; git clone -q --depth 1 file://$PWD ../new\n"
        "rm -rf .git; mv ../new/.git .; rm -r ../new",
        "git checkout -q --detach; git commit -q --allow-empty -m Loose",
        "git update-index --split-index; echo mine >>main.c",
        "rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm Start"};
    for (size_t i = 0; i < COUNT(makings); i++) {
        start_project();
        outside(makings[i]);
        open_and("git fsck; git checkout -qb topic; echo new >new.c; git add -A; git commit -qm A");
        export_and_close();
        assert_text(fetched("topic:new.c"), "new\n");
    }
}

Test(copy, work_that_no_branch_holds_arrives)
{
    open_and(
        "save() { echo $1 >$1; git add $1; git commit -qm $1; }\n"
        "save rewound; git reset -q --hard HEAD~\n"
        "git checkout -qb gone; save deleted; git checkout -q main; git branch -qD gone\n"
        "for n in older newer; do echo $n >>main.c; git stash -q; done\n"
        "git checkout -q --detach; save tagged; git tag -am Note v1; git reset -q --hard main\n"
        "save detached; echo staged >new.c; git add new.c; echo edited >new.c\n"
        "git update-index --assume-unchanged main.c; echo assumed >>main.c\n"
        "git update-index --skip-worktree .gitignore; echo skipped >>.gitignore\n"
        "echo intended >.env; git add --force --intent-to-add .env");
    export_and_close();
    const char *all = outside("git log -p -m --remotes=sandbox");
    EACH (
        word,
        kept(split_words(
            "rewound deleted older newer tagged detached staged edited assumed skipped intended")))
        assert_has(all, FORMAT("\n+%s\n", text_of(word)));
    assert_has(fetched("refs/tags/v1"), "Note");
    assert_text(outside("git tag"), "");
}

Test(copy, a_rebase_that_stopped_at_a_conflict_arrives_with_its_autostash)
{
    open_and("git checkout -qb topic; echo theirs >main.c; git commit -qam Theirs\n"
             "git checkout -q main; echo ours >main.c; git commit -qam Ours\n"
             "echo stashed >>.gitignore; git rebase --autostash topic || echo resolved >>main.c");
    export_and_close();
    assert_has(fetched("uncommitted/detached:main.c"), "resolved");
    assert_has(outside("git log -p -m --remotes='sandbox/stash-*'"), "+stashed");
}

Test(copy, a_conflict_in_a_folder_that_has_gone_holds_nothing_up)
{
    open_and("printf '100644 %s 1\\tgone/a\\n' $(git rev-parse :main.c) |\n"
             "git update-index --index-info; echo new >new.c");
    export_and_close();
    assert_text(fetched("uncommitted/main:new.c"), "new\n");
}

Test(copy, files_that_a_sparse_checkout_leaves_out_are_no_deletions)
{
    outside("mkdir far; echo a >far/a; git add -A; git commit -qm Far");
    open_and("git sparse-checkout set --sparse-index near; test ! -e far; echo new >new.c");
    export_and_close();
    assert_text(outside("git diff --name-only main sandbox/uncommitted/main"), "new.c\n");
}

Test(copy, worktrees_that_were_made_inside_arrive)
{
    open_and("git worktree add -q trees/one; echo one >trees/one/notes\n"
             "echo 'gitdir: /as/seen/inside/.git/worktrees/one' >trees/one/.git\n"
             "git worktree add -q --detach $SCRATCH/far; cd $SCRATCH/far\n"
             "git commit -q --allow-empty -m Far");
    assert_lacks(export_and_close(), "uncommitted/main");
    assert_text(fetched("uncommitted/one:notes"), "one\n");
    assert_has(fetched("detached"), "Far");
}

Test(copy, a_submodule_has_a_clone_and_remote_branches_of_its_own)
{
    outside(
        "git init -q ../lib; echo a >../lib/a; git -C ../lib add a; git -C ../lib commit -qm A\n"
        "git submodule -q add ../lib 'my lib'; git commit -qm Lib");
    open_and("test -z \"$(git status --short)\"; cd 'my lib'; echo b >>a; git commit -qam B");
    assert_has(export_and_close(), "/my lib' merge sandbox/main\n");
    assert_text(outside("git -C 'my lib' show sandbox/main:a"), "a\nb\n");

    outside("git submodule -q deinit --all");
    open_and("echo loose >'my lib/c'");
    assert_has(copy_does("close", 1), "my lib is a submodule with loose files");
}

Test(copy, a_repository_that_was_made_inside_keeps_the_clone_open)
{
    open_and("git init -q node_modules/dep; git -C node_modules/dep commit -q --allow-empty -m A");
    assert_has(copy_does("export", 0), "node_modules/dep is a repository");
    copy_does("close", 1);
    inside("mv node_modules/dep dep; echo new >new.c");
    assert_has(copy_does("export", 1), "    dep is a repository");
    assert_text(fetched("uncommitted/main:new.c"), "new\n");
    copy_does("close", 1);
    inside("mkdir .git/modules; mv dep/.git .git/modules/dep");
    assert_has(copy_does("close", 1), ".git/modules/dep is a submodule");
}

#define PUT_LARGE                                                                                  \
    "put() { id=$(echo $1 | sha256sum | cut -c -64)\n"                                             \
    "at=.git/lfs/objects/$(echo $id | cut -c 1-2)/$(echo $id | cut -c 3-4); mkdir -p $at\n"        \
    "echo $2 >$at/$id; echo oid sha256:$id >$1.bin; git add -A; git commit -qm $1; }\n"

Test(copy, files_of_git_lfs_go_both_ways_if_they_are_what_their_names_say)
{
    outside(PUT_LARGE "echo '*.bin filter=lfs' >.gitattributes; put mine mine");
    open_and(PUT_LARGE "grep -rq mine .git/lfs; put theirs theirs");
    assert_has(copy_does("status", 0), "files of Git LFS");
    export_and_close();
    open_and(PUT_LARGE "put true forged");
    assert_has(copy_does("export", 1), "is not what its name says");
    copy_does("close", 1);
    assert_text(outside("cat .git/lfs/objects/*/*/* | sort"), "mine\ntheirs\n");
}

Test(copy, a_project_that_has_moved_does_not_forget_its_clone)
{
    open_and("echo new >new.c");
    shell_in(".", "cp -a project twin; cd twin; copy open; test ! -e .sandbox/work/new.c");
    struct outcome moved =
        finish_command(start_shell(".", "mv project moved; cd moved; copy open"));
    cr_assert_eq(moved.status, 1);
    assert_has(moved.err, "a clone in another place");
}

Test(copy, a_copy_in_memory_is_exported_before_a_clone_takes_its_place)
{
    outside("old=$XDG_RUNTIME_DIR/sandbox-copy-$(pwd -P | cksum | cut -d ' ' -f 1); mkdir -p $old\n"
            "cp -Rp . $old/work; echo tree >$old/exported; ln -s $old/work .sandbox/work");
    inside("git commit -q --allow-empty -m Old; echo new >new.c");
    assert_has(copy_does("open", 1), "is in memory");
    assert_has(outside("unset XDG_RUNTIME_DIR; ! copy close 2>&1"), "Not exported");
    copy_does("export", 0);
    copy_does("close", 0);
    assert_has(fetched("main"), "Old");
    assert_text(fetched("uncommitted/main:new.c"), "new\n");
    open_and("test ! -e new.c");
}

Test(copy, the_users_own_remote_named_sandbox_is_left_alone)
{
    outside("git remote add sandbox ../elsewhere");
    open_and("echo new >new.c");
    assert_has(copy_does("export", 1), "a remote named sandbox");
    assert_text(outside("git for-each-ref refs/remotes"), "");
}

Test(copy, the_locks_of_an_export_that_was_killed_hold_up_no_other)
{
    open_and("git commit -q --allow-empty -m Work");
    outside("mkdir -p .git/refs/remotes/sandbox; : >.git/refs/remotes/sandbox/main.lock");
    export_and_close();
    assert_has(fetched("main"), "Work");
}

Test(copy, a_folder_that_a_change_adds_is_the_users)
{
    struct error err;
    struct project_copy project = {.arena = test_arena()};
    project_put(&project, "/home/dev/project/.sandbox/copy.sh", "");
    cr_assert(project_pack(&project, scratch("project.tar"), &err) == 0, "%s", err.text);
    const char *listed = COMMAND("tar", "-tvf", "project.tar").out;
    assert_has(listed, "drwxr-xr-x 1000/1000");
    assert_has(listed, "project/.sandbox/\n");
}
