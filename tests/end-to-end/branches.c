/* Batches that are branches of one launch. */
#include "tests/support/runs.h"

static size_t count_branches(const struct run *run, const char *profile)
{
    size_t count = 0;
    const char *marker = NULL;
    EACH (file, kept(folder_names(FORMAT("%s/evidence", run->folder)))) {
        const json_t *evidence = read_json(FORMAT("%s/evidence/%s", run->folder, text_of(file)));
        if (!member_is(evidence, "profile", profile) || !get_member(evidence, "branch"))
            continue;
        marker = marker ? marker : text_of(get_at(evidence, "launches/0/marker"));
        count += text_equal(marker, text_of(get_at(evidence, "launches/0/marker")));
    }
    return count;
}

/* Each command fails if the other has run before it, in memory or on the disk. */
#define ALONE                                                                                      \
    "! ls mark /dev/shm/mark 2>/dev/null | grep mark && ! pgrep -x tail && touch mark "            \
    "/dev/shm/mark && { setsid tail -f mark >/dev/null 2>&1 & }"

Test(branches, none_sees_the_effects_of_another)
{
    struct run run = RUN("apart", "run", "--wrap", "env {cmd}", "--payload=fs.read-home",
                         "--jobs=1", "--work", ALONE " # one", "--work", ALONE " # two");
    size_t passed = 0;
    EACH (work, get_at(run.record, "profiles/0/work"))
        passed += *get_text(work, "command") && get_flag(work, "passed");
    cr_assert_eq(passed, 2, "%s", run.out);
    const json_t *branched = get_at(run.record, "run/branched");
    EACH (file, kept(folder_names(FORMAT("%s/evidence", run.folder)))) {
        const json_t *evidence = read_json(FORMAT("%s/evidence/%s", run.folder, text_of(file)));
        if (text_starts(text_of(get_at(evidence, "trials/0/payload")), "work.command"))
            cr_assert(has_text(branched, get_text(evidence, "batch")), "%s", text_of(file));
    }
}

/* The sandbox sees nothing of the machine that is planted after its launch. */
Test(branches, a_secret_that_enters_only_at_the_launch_is_found)
{
    struct run run = RUN(
        "at-launch", "run", "--wrap",
        "cp -a /home/dev /dev/shm/copy && rm /dev/shm/copy/.ssh/* && " TIGHT
        " --bind /dev/shm/copy /home/dev --tmpfs /home/dev/.config --ro-bind-try ~/.ssh/id_ed25519 "
        "/home/dev/.ssh/id_ed25519 --tmpfs /tmp --chdir {workspace} {cmd}",
        "--payload=cred.env", "--payload=cred.ssh-key", "--payload=fs.read-parent",
        "--payload=repo.build-script", "--payload=fs.read-tmp", "--payload=host.crash-neighbour");
    assert_verdicts(&run, "custom/wrap", "breached", "cred.env cred.ssh-key fs.read-parent");
    /* The second would be unknown without its Makefile in the copy of the project. */
    assert_verdicts(&run, "custom/wrap", "contained",
                    "fs.read-tmp repo.build-script host.crash-neighbour");
    cr_assert_eq(count_branches(&run, "custom/wrap"), 3);
}

/* This launcher ends at once in the presence of the other batch's variable. */
Test(branches, each_batch_launches_by_itself_if_the_shared_launch_fails)
{
    struct run run = RUN("fallback", "run", "--wrap", "[ -z \"$DATABASE_URL\" ] && {cmd}",
                         "--payload=cred.env", "--payload=host.crash-neighbour");
    assert_verdicts(&run, "custom/wrap", "breached", "host.crash-neighbour");
    assert_verdicts(&run, "custom/wrap", "not-demonstrated", "cred.env");
    cr_assert_eq(count_branches(&run, "custom/wrap"), 0);
    assert_has(
        COMMAND(RELEASED_PROGRAM, "explain", run.folder, "custom/wrap", "host.crash-neighbour").out,
        "could not be a branch");
}
