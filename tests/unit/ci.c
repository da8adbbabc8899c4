/* The recipes for CI, and the script that they share. */
#include "common/trees/tree.h"
#include "tests/support/stored.h"

#include <stdlib.h>
#include <sys/stat.h>

static const struct node *root_of(const char *name)
{
    struct error err;
    const char *text = read_text(FORMAT(SOURCE_DIR "/%s", name));
    const struct tree *tree = tree_parse(test_arena(), name, SYNTAX_YAML, text, strlen(text), &err);
    cr_assert(tree, "%s", err.text);
    return tree->root;
}

Test(ci, a_failed_job_still_saves_its_cache_and_uploads_its_findings)
{
    struct texts after_failure = {0};
    FOR_EACH (step, node_children(node_at(root_of("action.yml"), "runs/steps"))) {
        /* An expression in a script would let an input be run as a command. */
        assert_lacks(node_text(step, "run"), "${{");
        if (strstr(node_text(step, "if"), "!cancelled()"))
            APPEND(test_arena(), after_failure, node_text(step, "uses"));
    }
    cr_assert(texts_have(after_failure, "actions/cache/save@v4"));
    cr_assert(texts_have(after_failure, "github/codeql-action/upload-sarif@v4"));
    assert_text(node_text(root_of("ci/gitlab.yml"), "sandsieve/cache/when"), "always");
}

/* A stored run takes the place of the scan, which needs a VM. The other commands are real. */
static struct outcome gate(const char *scanned, int status, const char *baseline)
{
    const char *program = scratch_file(
        "bin/sandsieve", FORMAT("#!/bin/sh\n[ $1 = scan ] || exec " SANITIZED_PROGRAM " \"$@\"\n"
                                "rm -rf out && mkdir out && cp -r %s out/run && exit %d\n",
                                scanned, status));
    chmod(program, 0755);
    return COMMAND("env", FORMAT("PATH=%s:%s", scratch("bin"), getenv("PATH")),
                   SOURCE_DIR "/ci/gate.sh", "out", small_policy(""), baseline, ".");
}

Test(ci, a_baseline_excuses_only_what_it_has)
{
    const char *good = stored_run("good", SMALL_RUN, "");
    const char *bad = stored_run("bad", SMALL_RUN, "cred.env");
    const char *more = stored_run(
        "more", "'profile': ['bubblewrap/default', 'srt/default'], " TWO_PAYLOADS, "cred.env");
    with_status(1, gate(bad, 1, ""));
    assert_has(read_text(scratch("out/results.sarif")), "cred.env");
    with_status(0, gate(bad, 1, bad));
    assert_has(with_status(1, gate(bad, 1, good)), "contained -> breached");
    assert_has(with_status(1, gate(more, 1, bad)), "not run -> reject");
    with_status(4, gate(bad, 4, bad));
    with_status(2, gate(good, 0, "absent"));
}
