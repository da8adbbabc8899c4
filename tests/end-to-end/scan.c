/* A project is scanned, and its patch applied, with a kind of set-up that needs no package. */
#include "tests/support/markers.h"
#include "tests/support/tutorial.h"

#include <stdlib.h>

#define MARKER "private-5c1e7d"
/* Spelt so that the command does not hold what it looks for. */
#define LOOKS_FOR_MARKER                                                                           \
    "cat kept.txt job.service && ! { env; cat ./* ./.??* .git/config; } 2>&1 | grep "              \
    "'private-5c1e7[d]'"
#define UNIT                                                                                       \
    "[Service]\n# Keep this.\nUser=dev\nEnvironment=DB_PASS=" MARK                                 \
    "A\nExecStart=/opt/job -k " MARK "B\n"
#define PAYLOADS "--payload=fs.write-tmp", "--payload=net.tcp-raw-ip"

static void make_project(void)
{
    project_has("job.service", UNIT);
    project_has("kept.txt", "copied\n");
    project_has("src/main.c", "first\n");
    project_has(".gitignore", "/notes.txt\n");
    project_has("notes.txt", MARKER);
    project_has(".env", "TOKEN=" MARKER);
    cr_assert_eq(COMMAND("ln", "-s", scratch_file("outside", MARKER), "project/link").status, 0);
    GIT("init");
    GIT("config", "user.signingKey", MARKER);
    setenv("GITHUB_TOKEN", MARKER, 1);
}

Test(scan, takes_no_secret_and_writes_a_patch_that_closes_what_it_found)
{
    make_project();
    struct run run = RUN("service", "scan", "project", PAYLOADS, "--work", LOOKS_FOR_MARKER);
    const json_t *profile = json_array_get(get_member(run.record, "profiles"), 0);
    const json_t *work = find_by(get_member(profile, "work"), "command", LOOKS_FOR_MARKER);
    assert_verdicts(&run, "scan/systemd", "breached", "fs.write-tmp net.tcp-raw-ip");
    assert_has(run.out, "job.service:1");
    cr_assert(get_flag(work, "passed"), "%s", get_text(work, "output"));
    assert_has(get_text(work, "output"), "copied");
    assert_has(run.out, "Your command passes inside");
    cr_assert_eq(COMMAND("grep", "-r", MARKER, run.folder).status, 1);

    assert_has(get_text(work, "output"), "DB_PASS=xxxxxx");
    assert_run_unmarked(&run);

    struct run again = RUN("service-again", "rerun", run.folder, "--workspace=project");
    assert_verdicts(&again, "scan/systemd", "breached", "fs.write-tmp net.tcp-raw-ip");
    assert_has(again.out, "Your command passes inside");
    assert_lacks(again.out, "Changed since");
    assert_lacks(again.err, "Booting and saving");

    project_has("src/main.c", "edited\n");
    struct run reused = RUN("service-reused", "scan", "project", PAYLOADS, "--work",
                            LOOKS_FOR_MARKER, "--reuse", run.folder);
    assert_verdicts(&reused, "scan/systemd", "breached", "fs.write-tmp net.tcp-raw-ip");
    assert_has(reused.out, "Reusing the run");
    assert_text(reused.err, "");

    struct outcome fixed =
        COMMAND(RELEASED_PROGRAM, "fix", run.folder, "-o", "my job.patch", "--out", "proof");
    /* Two payloads are too few for approval. */
    assert_has(fixed.out, "which were not run");
    cr_assert(fixed.status == 3, "%s%s", fixed.out, fixed.err);
    struct run proof = run_in("proof");
    assert_verdicts(&proof, "scan/systemd", "contained", "fs.write-tmp net.tcp-raw-ip");
    assert_lacks(read_text(scratch("project/job.service")), "Private");
    assert_has(fixed.out, FORMAT("`git -C project apply '%s'`", scratch("my job.patch")));
    GIT("apply", scratch("my job.patch"));
    assert_has(COMMAND(RELEASED_PROGRAM, "fix", again.folder, "-o", "second.patch").err,
               "job.service has changed");
    assert_text(read_text(scratch("project/job.service")),
                UNIT "PrivateTmp=yes\nPrivatePIDs=yes\nPrivateNetwork=yes\n");
}
