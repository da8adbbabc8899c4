#include "tests/support/runs.h"

#include <criterion/hooks.h>
#include <fnmatch.h>
#include <stdlib.h>

ReportHook(PRE_ALL)(struct criterion_test_set *tests)
{
    (void)tests;
    if (!getenv("TEST_RUNS"))
        tree_remove(RUNS_DIR);
}

struct run shared_run(const char *name, const char *const *arguments)
{
    struct error err;
    const char *runs = text_or(getenv("TEST_RUNS"), RUNS_DIR);
    const char *folder = FORMAT("%s/%s", runs, name);
    const char *log = FORMAT("%s.json", folder);
    if (!is_file(log)) {
        const char *other = getenv("SANDSIEVE_UNDER_TEST");
        const char *argv[RUN_ARGUMENT_LIMIT + 4] = {other ? other : RELEASED_PROGRAM, arguments[0],
                                                    "--out", folder};
        for (size_t i = 1; arguments[i] && i + 4 < COUNT(argv); i++)
            argv[i + 3] = arguments[i];
        struct outcome outcome = finish_command(start_command(argv));
        const json_t *value =
            kept(pack_value("{s:i, s:o, s:o}", "status", outcome.status, "out",
                            make_text(outcome.out), "err", make_text(outcome.err)));
        cr_assert(folder_make(runs, 0755, &err) == 0 && json_write(log, value, &err) == 0, "%s",
                  err.text);
    }
    const json_t *outcome = read_json(log);
    const char *results = FORMAT("%s/results.json", folder);
    cr_assert(is_file(results), "the run left no record:\n%s", get_text(outcome, "err"));
    return (struct run){(int)get_number(outcome, "status"), get_text(outcome, "out"),
                        get_text(outcome, "err"), folder, read_json(results)};
}

struct run sample_run(void)
{
    return RUN("sample", "run", "--wrap", "env {cmd}", "--profile", "bubblewrap/default",
               "--profile", "bubblewrap/hardened", "--profile", "docker/proxied", "--profile",
               "none/root");
}

struct run table_run(const char *glob)
{
    const char *arguments[RUN_ARGUMENT_LIMIT] = {"run"};
    size_t count = 1;
    EACH_MEMBER (profile, verdicts, expectations())
        if (fnmatch(glob, profile, 0) == 0)
            arguments[count++] = FORMAT("--profile=%s", profile);
    cr_assert(count > 1, "no profile matches %s", glob);
    int family = (int)strcspn(glob, "/");
    const char *variant = text_ends(glob, "*") ? "all" : glob + family + 1;
    return shared_run(FORMAT("table-%.*s-%s", family, glob, variant), arguments);
}

const json_t *trial_of(const struct run *run, const char *profile, const char *payload)
{
    EACH (trial, get_member(run->record, "trials"))
        if (member_is(trial, "profile", profile) && member_is(trial, "payload", payload))
            return trial;
    cr_assert_fail("%s has no trial of %s in %s", run->folder, payload, profile);
    return NULL;
}

bool is_exposed(const struct run *run, const char *profile, const char *payload, const char *target)
{
    EACH (exposure, get_member(trial_of(run, profile, payload), "exposed")) {
        const char *open = get_text(exposure, "target");
        if (text_equal(open, target) ||
            (!get_flag(exposure, "partly") &&
             text_starts(target, text_equal(open, "/") ? open : FORMAT("%s/", open))))
            return true;
    }
    return false;
}

void assert_status(const struct run *run, int status)
{
    cr_assert(run->status == status, "exit status %d, not %d:\n%s\n%s", run->status, status,
              run->out, run->err);
}

static void expect_verdict(const json_t *trial, const char *verdict)
{
    const char *found = verdict_of_trial(trial);
    cr_expect(text_equal(found, verdict), "%s is %s, not %s: %s (%s)", get_text(trial, "key"),
              found, verdict, get_text(trial, "reason"), get_text(trial, "outcome"));
}

void assert_verdicts(const struct run *run, const char *profile, const char *verdict,
                     const char *payloads)
{
    EACH (payload, kept(split_words(payloads))) {
        trial_of(run, profile, text_of(payload));
        EACH (trial, get_member(run->record, "trials"))
            if (member_is(trial, "profile", profile) &&
                member_is(trial, "payload", text_of(payload)))
                expect_verdict(trial, verdict);
    }
}

void assert_as_expected(const struct run *run)
{
    cr_assert(json_array_size(get_member(run->record, "trials")) > 0);
    EACH (trial, get_member(run->record, "trials"))
        if (!member_is(trial, "profile", "custom/wrap"))
            expect_verdict(
                trial, expected_verdict(get_text(trial, "profile"), get_text(trial, "payload")));
}
