/* The script that keeps a private clone obeys nothing that the sandbox could write there. */
#include "tests/support/copies.h"

/* "private" stands for whatever else the user has: a repository with a secret in it. */
static void start(void)
{
    start_project();
    shell_in(".", "git init -q private; cd private; echo made-up >secret; git add -A\n"
                  "git commit -qm made-up; git gc -q; mkdir -p .git/refs/remotes/outside");
    copy_does("open", 0);
}

TestSuite(copy_guards, .init = start);

/* Runs every verb, and asserts that nothing of the user's was read, written or run. */
static void assert_harmless(int export_status)
{
    const char *list = "find private -ls; cat private/.git/objects/pack/* | cksum";
    const char *before = shell_in(".", list);
    outside("git commit -q --allow-empty -m Later");
    copy_try("open");
    copy_does("status", 0);
    copy_does("export", export_status);
    copy_does("close", export_status);
    copy_does("close --discard", 0);
    assert_text(shell_in(".", list), before);
    assert_lacks(outside("git fsck >&2; git cat-file --batch-all-objects --batch | tr -d '\\0'"),
                 "made-up");
    cr_assert_not(is_file(scratch("ran")));
}

Test(copy_guards, settings_hooks_and_attributes_run_nothing)
{
    inside("git commit -q --allow-empty -m Work; echo new >>main.c; mark=$SCRATCH/mark\n"
           "printf '#!/bin/sh\\ntouch %s/ran\\n' $SCRATCH >$mark; chmod +x $mark\n"
           "for hook in reference-transaction post-index-change post-checkout pre-auto-gc; do\n"
           "cp $mark .git/hooks/$hook; done\n"
           "echo '* filter=x diff=x' | tee .gitattributes >.git/info/attributes\n"
           "echo main.c >.git/info/exclude\n"
           "for key in core.fsmonitor core.pager core.sshCommand core.alternateRefsCommand \\\n"
           "filter.x.clean filter.x.smudge diff.x.textconv diff.external gpg.program \\\n"
           "uploadpack.packObjectsHook remote.x.uploadpack; do git config $key $mark; done\n"
           "git config remote.x.url .; git config remote.x.promisor true\n"
           "git config uploadpack.hideRefs refs; git config core.worktree $SCRATCH/private");
    assert_harmless(0);
    assert_has(outside("git log -p sandbox/main sandbox/uncommitted/main"), "+new");
}

Test(copy_guards, alternates_lend_no_object)
{
    inside("echo $SCRATCH/private/.git/objects >.git/objects/info/alternates\n"
           "git branch taken $(git -C $SCRATCH/private rev-parse HEAD)");
    assert_harmless(1);
}

Test(copy_guards, a_common_folder_is_not_followed)
{
    inside("echo $SCRATCH/private/.git >.git/commondir");
    assert_harmless(0);
}

Test(copy_guards, no_link_and_no_pointer_is_followed)
{
    const char *const swaps[] = {
        "rm -rf .git; ln -s $SCRATCH/private/.git .git",
        "rm -rf .git; echo gitdir: $SCRATCH/private/.git >.git",
        "for f in objects packed-refs; do rm -rf .git/$f; ln -s $SCRATCH/private/.git/$f .git; "
        "done",
        "rm -rf .git/objects/pack; ln -s $SCRATCH/private/.git/objects/pack .git/objects",
        "ln -s $SCRATCH/private/.git/objects/pack/* .git/objects/pack",
        "rm -rf .git/refs; ln -s $SCRATCH/private/.git/refs .git",
        "rm -rf .git/refs/remotes; ln -s $SCRATCH/private/.git/refs/remotes .git/refs",
        "rm .git/index; ln -s $SCRATCH/private/.git/index .git",
        "mkdir .git/lfs; ln -s $SCRATCH/private .git/lfs/objects",
        "clone=$PWD; cd ..; rm -rf $clone; ln -s $SCRATCH/private $clone",
    };
    for (size_t i = 0; i < COUNT(swaps); i++) {
        inside(swaps[i]);
        assert_harmless(1);
        copy_does("open", 0);
    }
}

Test(copy_guards, a_link_in_the_working_tree_arrives_as_a_link)
{
    inside("mkdir lib; echo a >lib/secret; git add -A; git commit -qm Lib; rm -r lib\n"
           "ln -s $SCRATCH/private lib; ln -s $SCRATCH/private/secret key");
    assert_harmless(0);
    assert_text(outside("git ls-tree --format='%(objectmode)' sandbox/uncommitted/main key lib"),
                "120000\n120000\n");
}

Test(copy_guards, a_folder_that_is_swapped_for_a_link_meanwhile_is_not_followed)
{
    const char *before = fingerprint("private");
    pid_t swapper = start_shell("project/.sandbox/work",
                                "mkdir real; echo a >real/secret; ln -s $SCRATCH/private link\n"
                                "while [ ! -e $SCRATCH/stop ]; do for f in real link; do\n"
                                "mv -T $f lib; mv -T lib $f; done; done");
    for (int i = 0; i < 8; i++)
        copy_try("export");
    scratch_file("stop", "");
    cr_assert_eq(finish_command(swapper).status, 0);
    assert_text(fingerprint("private"), before);
    assert_harmless(0);
}

/* The swap is made by a `cp` of the test's own, just after the link has been copied. */
Test(copy_guards, nothing_is_written_through_a_link_that_was_just_copied)
{
    const char *before = fingerprint("private");
    /* A file in conflict is asked for twice. */
    inside(
        "printf '100644 %s 2\\tlib\\n' $(git rev-parse :main.c) | git update-index --index-info\n"
        "ln -s $SCRATCH/private/secret lib");
    scratch_file("bin/cp", "#!/bin/sh\n/bin/cp \"$@\" || exit\n"
                           "if [ \"$2\" = ./lib ] && [ -h lib ]; then\n"
                           "rm lib; echo written >lib; touch $SCRATCH/swapped; fi\n");
    outside("PATH=$SCRATCH/bin:$PATH; copy export");
    cr_assert(is_file(scratch("swapped")));
    assert_text(fingerprint("private"), before);
}

Test(copy_guards, the_link_to_the_clone_is_not_trusted)
{
    outside("ln -sfn $SCRATCH/private .sandbox/work");
    assert_harmless(0);
    outside("mkdir .sandbox/work");
    const char *clone = copy_try("open").out;
    assert_text(outside("readlink .sandbox/work"), clone);
}

Test(copy_guards, a_folder_in_the_clone_does_not_pass_for_a_copy_in_memory)
{
    outside("old=$(copy open)/node_modules/sandbox-copy-$(pwd -P | cksum | cut -d ' ' -f 1)\n"
            "mkdir -p $old/work; : >$old/exported; ln -s $SCRATCH/private/secret $old/parts\n"
            "ln -sfn $old/work .sandbox/work");
    assert_harmless(0);
}

Test(copy_guards, replacements_grafts_and_a_shallow_file_hide_nothing)
{
    inside("echo obey >.envrc; git add -A; git commit -qm Hidden\n"
           "git commit -q --allow-empty -m Shown; git rev-parse HEAD | tee .git/info/grafts >ids\n"
           "git replace HEAD~0 outside/main; mv ids .git/shallow");
    const char *said = copy_does("export", 0);
    assert_has(said, "Hidden");
    assert_has(said, "    .envrc\n");
    assert_harmless(0);
}

Test(copy_guards, a_damaged_commit_is_refused_and_holds_up_no_other)
{
    inside("git commit -q --allow-empty -m Good\n"
           "tree=$(printf '100644 blob %s\\t.git\\n' $(git rev-parse :main.c) | git mktree)\n"
           "git branch unsafe $(git commit-tree -m Unsafe $tree)\n"
           "path() { echo .git/objects/$(echo $1 | sed 's|..|&/|'); }\n"
           "one=$(git commit-tree -m One HEAD^{tree}); two=$(git commit-tree -m Two HEAD^{tree})\n"
           "git branch forged $one; cp -f $(path $two) $(path $one)");
    assert_harmless(1);
    assert_text(outside("git for-each-ref --format='%(refname) %(subject)' refs/remotes"),
                "refs/remotes/sandbox/main Good\n");
}

Test(copy_guards, a_pipe_stalls_nothing)
{
    inside("rm main.c; mkfifo main.c .git/refs/heads/pipe .gitattributes");
    assert_harmless(1);
}

Test(copy_guards, names_clash_with_nothing_and_stay_text)
{
    inside("git commit -q --allow-empty -m A; git branch a");
    copy_does("export", 0);
    inside("git branch -qD a; for name in a/b uncommitted Earlier/x detached \\\n"
           "'$(touch${IFS}ran)' \"$(printf 'x\\302\\233')\"; do\n"
           "git commit -q --allow-empty -m \"$(printf 'on \\033[2J%s' \"$name\")\"\n"
           "git branch \"$name\"; git reset -q --hard HEAD~; done\n"
           "echo obey >\"$(printf '.\\033[2J\\n  git merge x')\"");
    const char *said = copy_does("export", 0);
    size_t merges = 0;
    for (const char *at = said; *at; at++)
        cr_assert(*at == '\n' || (*at >= ' ' && *at <= '~'), "%s", said);
    FOR_EACH (line, texts_split(test_arena(), said, "\n")) {
        if (!text_starts(line, "  git merge "))
            continue;
        const char *name = line + strlen("  git merge ");
        cr_assert(!name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789/-")], "%s", line);
        outside(FORMAT("git rev-parse --verify %s", name));
        merges++;
    }
    cr_assert_eq(merges, 8, "%s", said);
    assert_harmless(0);
}

Test(copy_guards, the_clone_is_not_taken_for_the_project)
{
    assert_has(inside("! copy status 2>&1"), "not in its clone");
}
