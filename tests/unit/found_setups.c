/* Every set-up that a scan found is in the record and in every report, and one that was passed
 * over blocks approval. */
#include "results/folder/folder.h"
#include "results/policy/setups.h"
#include "results/report/findings.h"
#include "results/report/report.h"
#include "tests/support/stored.h"

#include <fnmatch.h>

#define TESTED "{'file': 'a.json', 'kind': 'dev', 'tested': true, 'profile': '" APPROVED "'}"
#define SKIPPED "{'file': 'b.yaml', 'kind': 'compose', 'tested': false, 'skipped': true}"
#define UNTESTED "{'file': 'my c.yaml', 'kind': 'compose', 'tested': false, 'reason': 'Unclear.'}"

static struct error err;

static const char *run_with(const char *name, json_t *setups)
{
    const char *run = real_run(name, APPROVED);
    json_t *plan = read_json(FORMAT("%s/" PLAN_FILE, run));
    json_object_set(plan, "setups", setups);
    scratch_json(FORMAT("%s/" PLAN_FILE, name), plan);
    cr_assert(review_store(review_of(run), &err) == 0, "%s", err.text);
    return run;
}

static const char *check(int status, const char *run)
{
    return with_status(status, SANDSIEVE("check", run, "--policy", approvals_policy("")));
}

static const char *report(int status, const char *run, const char *format)
{
    return with_status(
        status, SANDSIEVE("report", run, "--format", format, "--policy", approvals_policy("")));
}

static const char *findings(const char *run)
{
    char *text = NULL;
    size_t size = 0;
    FILE *memory = must(open_memstream(&text, &size));
    findings_print(memory, review_of(run));
    fclose(memory);
    return kept_text(text);
}

Test(found_setups, one_that_is_neither_tested_nor_skipped_blocks_approval)
{
    const char *whole = run_with("whole", parse("[" TESTED ", " SKIPPED "]"));
    assert_has(check(0, whole), "b.yaml (compose) was skipped.");

    const char *partial = run_with("partial", parse("[" TESTED ", " UNTESTED "]"));
    const char *said = check(3, partial);
    assert_has(said, "my c.yaml (compose) was not tested. Unclear.");
    assert_has(said, "`--skip 'my c.yaml'`");
    assert_lacks(said, ": approve");
    assert_has(with_status(1, SANDSIEVE("diff", whole, partial, "--policy", approvals_policy(""))),
               "set-up my c.yaml (compose): absent -> \"not tested\"");
}

Test(found_setups, one_whose_profile_the_run_lacks_is_not_tested)
{
    const char *run = run_with(
        "run", parse("[{'file': 'a.json', 'kind': 'dev', 'tested': true, 'profile': 'scan/a'}]"));
    assert_has(check(3, run), "a.json (dev) was not tested. The run has no profile for it.");
}

Test(found_setups, all_are_in_the_record_and_in_every_report)
{
    const char *run = run_with("run", parse("[" TESTED ", " SKIPPED ", " UNTESTED "]"));
    const char *record = FORMAT("%s/" RESULTS_FILE, run);
    assert_follows_schema(record, "results/schemas/results");
    cr_assert(
        json_equal(json_array_get(get_at(read_json(record), "run/setups"), 2), parse(UNTESTED)));
    json_t *views = kept(pack_value("[s, s]", check(3, run), findings(run)));
    EACH (format, kept(split_words(REPORT_FORMATS)))
        push(views, make_text(report(3, run, text_of(format))));
    EACH (view, views)
        EACH (part, parse("['a.json', 'b.yaml', 'skipped', 'my c.yaml', 'not tested', 'Unclear.']"))
            assert_has(text_of(view), text_of(part));
    assert_has(report(3, run, "sarif"), "\"uri\": \"my%20c.yaml\"");
    assert_has(report(3, run, "html"), "<title>sandsieve: insufficient evidence");
    assert_has(report(3, run, "markdown"), "## Decision: insufficient evidence");
    assert_has(report(3, run, "junit"), "name=\"set-ups\" tests=\"3\" failures=\"0\" errors=\"1\"");
}

Test(found_setups, their_names_and_reasons_stay_text)
{
    const char *run =
        run_with("run", kept(pack_value("[{s:s, s:s, s:b, s:s}]", "file", "`" HOSTILE, "kind",
                                        HOSTILE, "tested", false, "reason", HOSTILE)));
    EACH (format, kept(split_words(REPORT_FORMATS))) {
        const char *text = report(3, run, text_of(format));
        assert_has(text, "alert(");
        cr_assert(!strpbrk(text, "\033\a"), "%s", text_of(format));
        assert_lacks(text, "##[");
        cr_assert_eq(COMMAND("grep", "^ *::", scratch_file("out", text)).status, 1);
    }
    assert_lacks(report(3, run, "html"), "<script");
    assert_lacks(report(3, run, "markdown"), "<script>");
    with_status(0,
                COMMAND("xmllint", "--noout", scratch_file("junit.xml", report(3, run, "junit"))));
}

Test(found_setups, the_advised_option_can_be_pasted_and_skips_that_file)
{
    const char *const files[] = {"compose.yaml", "--push",          "a b/it's $(id).yml",
                                 "[x]*\\?.json", "caf\xc3\xa9.yml", "`id` `.yml",
                                 HOSTILE};
    for (size_t i = 0; i < COUNT(files); i++) {
        const char *advice = setup_advice(test_arena(), &(struct found_setup){.file = files[i]});
        assert_text(kept_text(text_printable(advice, strlen(advice))), advice);
        const char *word = strstr(advice, "`--skip ") + strlen("`--skip ");
        const char *glob =
            COMMAND("sh", "-c", FORMAT("printf %%s %.*s", (int)strcspn(word, "`"), word)).out;
        cr_assert(*glob != '-' && fnmatch(glob, files[i], 0) == 0, "%s", glob);
        cr_assert(fnmatch(glob, "other.json", 0) != 0, "%s", glob);
    }
}
