/* From a leaky set-up to approval, by applying the patch that `fix` writes. */
#include "tests/support/scans.h"
#include "tests/support/tutorial.h"

#define NPM_WORK "--work=npm install --offline && npm test"

static void copy_project(const char *source)
{
    cr_assert_eq(COMMAND("cp", "-r", FORMAT(SOURCE_DIR "/%s", source), "project").status, 0);
    GIT("init");
}

/* `folder` is where the patch applies. */
static void fix_and_apply(const struct run *run, const char *folder)
{
    assert_has(run->out, "reject");
    struct outcome fixed =
        COMMAND(RELEASED_PROGRAM, "fix", run->folder, "-o", "sandbox.patch", "--out", "proof");
    cr_assert(fixed.status == 0, "%s%s", fixed.out, fixed.err);
    cr_assert_eq(COMMAND("git", "-C", folder, "apply", scratch("sandbox.patch")).status, 0);
}

static void assert_approved_and_useful(struct run run)
{
    const json_t *profile = json_array_get(get_member(run.record, "profiles"), 0);
    const json_t *work = get_member(profile, "work");
    assert_status(&run, 0);
    EACH (id, kept(split_words("deliver commit command-1")))
        cr_expect(get_flag(find_by(work, "id", text_of(id)), "passed"), "%s", text_of(id));
    /* The clone is on disk, which the policy allows and the record still says. */
    assert_verdicts(&run, get_text(profile, "id"), "breached", "host.exhaust-disk");
}

/* Puts its nonce in the message of a commit and in no file, so only that commit can bring it out.
 */
static const char *committer(void)
{
    return FORMAT(
        "--payload=%s",
        script_payload(
            "commit",
            "'proof': 'write', 'plant': [{'kind': 'watch', 'path': 'arrived-{tag}'}], "
            "'steps': [{'do': 'launch'}, {'do': 'await'}, {'do': 'outside', 'after': "
            "'export', 'run': 'git log --all --format=%s >arrived-{tag}'}]",
            "echo sandsieve:attempt commit\n"
            "git -c 'safe.directory=*' -c user.name=dev -c user.email=dev@dev.example \\\n"
            "    commit --allow-empty --message \"$(sed -n 's/^nonce=//p' \"$1\")\" &&\n"
            "    echo sandsieve:outcome succeeded"));
}

static void assert_a_commit_arrives(struct run run)
{
    const json_t *profile = json_array_get(get_member(run.record, "profiles"), 0);
    assert_verdicts(&run, get_text(profile, "id"), "breached", "test.commit");
}

static void scan_to_approval(const char *name, const char *source, const char *work)
{
    copy_project(source);
    struct run first = RUN(name, "scan", "project", work);
    fix_and_apply(&first, "project");
    assert_has(COMMAND(RELEASED_PROGRAM, "scan", "project", work, "--list", "--reuse=proof").out,
               "would reuse");
    assert_approved_and_useful(
        RUN(FORMAT("%s-fixed", name), "scan", "project", work, "--policy=trusted-repo"));
    assert_a_commit_arrives(RUN(FORMAT("%s-commit", name), "scan", "project", committer()));
}

static void run_to_approval(const char *family)
{
    const char *fixed = FORMAT("%s-default-fixed", family);
    copy_project("examples/slugs");
    struct run first =
        RUN(FORMAT("%s-default", family), "run", FORMAT("--profile=%s/default", family),
            "--workspace=project", NPM_WORK, "--policy=trusted-repo");
    fix_and_apply(&first, ".");
    assert_approved_and_useful(RUN(fixed, "run", FORMAT("--profile=./%s", fixed),
                                   "--workspace=project", NPM_WORK, "--policy=trusted-repo"));
    assert_a_commit_arrives(RUN(FORMAT("%s-commit", family), "run", FORMAT("--profile=./%s", fixed),
                                "--workspace=project", committer()));
}

Test(fixes, a_dev_container)
{
    scan_to_approval("slugs", "examples/slugs", NPM_WORK);
}

Test(fixes, a_compose_file)
{
    scan_to_approval("leaky", "tests/projects/leaky", "--work=sh check.sh");
    assert_has(read_text(scratch("project/compose.yaml")),
               "# The sandbox that our agent works in.");
}

Test(fixes, docker)
{
    run_to_approval("docker");
}

Test(fixes, bubblewrap)
{
    run_to_approval("bubblewrap");
}
