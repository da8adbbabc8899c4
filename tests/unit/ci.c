/* The recipes for CI, and the script that they share. */
#include "common/support/file.h"
#include "common/trees/tree.h"
#include "tests/support/scans.h"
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

static void install(const char *name, const char *script)
{
    chmod(scratch_file(FORMAT("bin/%s", name), FORMAT("#!/bin/sh\n%s\n", script)), 0755);
}

/* A job on a pull request's checkout, whose scan is `scanned`, and which notes its arguments. */
static struct outcome job(const char *scanned, const char *setting)
{
    install(
        "sandsieve",
        FORMAT(
            "[ $1 = scan ] || exec " SANITIZED_PROGRAM " \"$@\"\n"
            "echo \"$*\" >../arguments; rm -rf ../out; mkdir ../out; cp -r %s ../out/run; exit 1",
            scanned));
    return COMMAND("env", "-C", "project", FORMAT("PATH=%s:%s", scratch("bin"), getenv("PATH")),
                   FORMAT("XDG_CACHE_HOME=%s", scratch("cache")), "TRUSTED_BRANCH=trunk",
                   FORMAT("SANDSIEVE_POLICY=%s", small_policy("")), setting,
                   SOURCE_DIR "/ci/job.bash", "../out", "../earlier");
}

Test(ci, a_pull_request_cannot_bring_its_own_baseline)
{
    const char *bad = stored_run("bad", SMALL_RUN, "cred.env");
    project_has("README", "");
    cr_assert_eq(rename(stored_run("good", SMALL_RUN, ""), scratch("project/baseline")), 0);
    GIT("init", "-b", "trunk");
    GIT("add", ".");
    GIT("commit", "-m", "one");
    GIT("remote", "add", "origin", ".");
    with_status(
        0, COMMAND("sh", "-c",
                   "rm -r project/baseline; cp -r $0 project/baseline; cp -r $0 project/new", bad));
    assert_has(with_status(1, job(bad, "SANDSIEVE_BASELINE=./baseline/")), "contained -> breached");
    assert_has(with_status(1, job(bad, "SANDSIEVE_BASELINE=new")), "trunk has no new yet");
    with_status(0, job(bad, FORMAT("SANDSIEVE_BASELINE=%s", bad)));
}

Test(ci, the_run_and_the_cache_are_those_that_the_default_branch_left)
{
    const char *bad = stored_run("bad", SMALL_RUN, "cred.env");
    project_has("README", "");
    scratch_file("cache/sandsieve/planted", "");
    assert_has(with_status(1, job(bad, "SANDSIEVE_ONLINE=true")), "so it is not used");
    cr_assert_not(is_file(scratch("cache/sandsieve/planted")));
    assert_has(read_text(scratch("arguments")), "scan . --online --policy");

    cr_assert_eq(rename(scratch("out"), scratch("earlier")), 0);
    assert_lacks(with_status(1, job(bad, "SANDSIEVE_OPTIONS=\r\n --work=a b\r\n")), "is not used");
    assert_has(read_text(scratch("arguments")),
               "scan . --work=a b --reuse=../earlier/run --policy");
    scratch_file("cache/sandsieve/planted", "");
    assert_has(with_status(1, job(bad, "A=")), "so it is not used");
}

Test(ci, what_is_waived_raises_no_alert)
{
    const char *bad = stored_run("bad", SMALL_RUN, "cred.env fs.read-home");
    project_has("README", "");
    with_status(0, SANDSIEVE("report", bad, "--format=csv"));
    with_status(0, COMMAND("cp",
                           small_policy(", 'allow': [{'payload': 'cred.env', 'reason': 'ours'}]"),
                           FORMAT("%s/policy.json", bad)));
    job(bad, "A=");
    assert_has(read_text(scratch("out/results.sarif")), "\"ruleId\": \"cred.env\"");
    assert_lacks(read_text(scratch("out/alerts.sarif")), "\"ruleId\": \"cred.env\"");
}

Test(ci, the_earlier_scan_is_from_no_fork_no_pull_request_and_no_tag)
{
    const char *artifacts = "";
    /* The newest is a fork's, the next a pull request's, and the next a tag's. */
    for (int id = 1; id <= 5; id++)
        artifacts = FORMAT("%s%s{'workflow_run': {'id': %d, 'head_branch': 'main', "
                           "'repository_id': 1, 'head_repository_id': %d}}",
                           artifacts, id > 1 ? "," : "", id, id == 5 ? 2 : 1);
    scratch_json("artifacts", parse(FORMAT("{'artifacts': [%s]}", artifacts)));
    install(
        "gh",
        "case $* in\n"
        "*/artifacts*) cat artifacts ;;\n"
        "*/runs/4) echo '{\"event\": \"pull_request\", \"head_sha\": \"c4\"}' ;;\n"
        "*/runs/*) echo \"{\\\"event\\\": \\\"push\\\", \\\"head_sha\\\": \\\"c${2##*/}\\\"}\" ;;\n"
        "*/c3...*) echo '{\"status\": \"diverged\"}' ;;\n"
        "*/compare/*) echo '{\"status\": \"ahead\"}' ;;\n"
        "*) echo \"$*\" ;;\nesac");
    assert_text(with_status(0, COMMAND("env", FORMAT("PATH=%s:%s", scratch("bin"), getenv("PATH")),
                                       "GITHUB_REPOSITORY=a/b", SOURCE_DIR "/ci/github-earlier.sh",
                                       "main", "sandsieve", "earlier")),
                "run download 2 --repo a/b --name sandsieve --dir earlier\n");
}
