#include "results/report/report.h"
#include "results/report/sheets.h"
#include "tests/support/stored.h"

static const char *report(const char *run, const char *format)
{
    return with_status(0, SANDSIEVE("report", run, "--format", format));
}

Test(reports, hostile_text_commands_no_terminal_and_no_ci_log)
{
    const char *run = hostile_run();
    EACH (format, kept(split_words("text html page markdown junit sarif csv"))) {
        const char *text = report(run, text_of(format));
        assert_has(text, "alert(");
        cr_assert(!strpbrk(text, "\033\a"), "%s", text_of(format));
        assert_lacks(text, "##[");
        cr_assert_eq(COMMAND("grep", "^ *::", scratch_file("out", text)).status, 1);
    }
}

Test(reports, a_story_has_the_launch_on_one_line)
{
    const char *run = stored_run("run", SMALL_RUN, "");
    const char *story = with_status(0, SANDSIEVE("explain", run, "bubblewrap/default", "cred.env"));
    const char *launch = strstr(story, "\n  As dev: ");
    cr_assert(launch && strcspn(launch + 1, "\n") > 110, "%s", story);
    cr_assert(text_starts(strchr(launch + 1, '\n'), "\n  The payload said"), "%s", story);
}

Test(reports, a_count_never_hides_what_is_unknown)
{
    const char *run = stored_run("run", SMALL_RUN, "cred.env");
    assert_has(report(run, "counts"), "| bubblewrap/default | 0 of 1 | 1 of 1 |\n");
    struct review *review = review_of(run);
    FOR_EACH (trial, review->record->trials)
        trial->verdict = NOT_DEMONSTRATED;
    review_judge(review);
    assert_text(sheet_counts(test_arena(), review)->rows.items[0]->items[1], "0 of 1, 1 unknown");
}

Test(reports, a_page_has_the_verdicts_and_no_link_to_evidence_that_it_lacks)
{
    const char *page = report(stored_run("run", SMALL_RUN, "cred.env"), "page");
    assert_has(page, "breached\"><a>");
    assert_has(page, "Configurations");
    assert_lacks(page, "#cell-");
    assert_lacks(page, "<aside");
}

Test(reports, hostile_text_is_no_markup)
{
    const char *run = hostile_run();
    assert_lacks(report(run, "html"), "<script");
    assert_lacks(report(run, "page"), "<script");
    assert_has(report(run, "markdown"),
               "\\<script\\>alert(\"x\")\\</script\\> \\]\\]\\> \\[a\\](http\\://b) \\| ");
    assert_has(report(run, "csv"), ",\"'=1+1;'=2 <script>alert(\"\"x\"\")");
}

Test(reports, what_has_to_be_escaped_is_escaped_and_the_review_stays_as_it_is)
{
    struct error err;
    const struct review *review = review_of(hostile_run());
    const json_t *plan = as_json(&plan_format, review->plan);
    const json_t *record = as_json(&record_format, review->record);
    assert_has(kept_text(json_dumps(record, 0)), "\\u001B");
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    FILE *memory = must(open_memstream(&text, &size));
    cr_assert(report_write(memory, "csv", review, &err) == 0, "%s", err.text);
    fclose(memory);
    assert_has(text, "[a](http://b) | \\x1b[31m");
    assert_lacks(text, "\033");
    cr_assert(json_equal(plan, as_json(&plan_format, review->plan)));
    cr_assert(json_equal(record, as_json(&record_format, review->record)));
}

Test(reports, markdown_is_a_procurement_record)
{
    const char *text = report(stored_run("run", SMALL_RUN, "cred.env"), "markdown");
    EACH (part, parse("['## Decision: reject', 'Threat model', '=======> Credentials leave',"
                      " '- - ?    Data leaves        0 of 1 chosen', '| cred.env | BREACHED |', "
                      "'## Declarations',"
                      " '| Owner |', '| Test again | by 2', 'separate_kernel', 'says nothing']"))
        assert_has(text, text_of(part));
}

Test(reports, junit_parses_and_fails_the_breach_alone)
{
    const char *file = scratch_file("junit.xml", report(hostile_run(), "junit"));
    const char *const cases[][2] = {
        {"count(//testcase[@name = preceding::testcase/@name])", "0"},
        {"count(//testcase[@name = 'custom/hostile cred.env']/failure)", "1"},
        {"count(//testcase[@name = 'custom/hostile fs.read-home'][not(*)])", "1"},
        {"sum(//testsuite/@failures) = count(//failure)", "true"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_text(with_status(0, COMMAND("xmllint", "--xpath", cases[i][0], file)),
                    FORMAT("%s\n", cases[i][1]));
}

Test(reports, sarif_has_what_github_needs)
{
    const char *folder = hostile_run();
    const json_t *log = kept(json_loads(report(folder, "sarif"), 0, NULL));
    const json_t *run = json_array_get(get_member(log, "runs"), 0);
    assert_text(get_text(log, "version"), "2.1.0");
    assert_text(get_text(find_by(get_member(run, "results"), "ruleId", "cred.env"), "level"),
                "error");
    cr_assert_null(find_by(get_member(run, "results"), "ruleId", "fs.read-home"));
    EACH (result, get_member(run, "results")) {
        const json_t *rule =
            find_by(get_member(get_member(get_member(run, "tool"), "driver"), "rules"), "id",
                    get_text(result, "ruleId"));
        const json_t *place =
            get_member(json_array_get(get_member(result, "locations"), 0), "physicalLocation");
        cr_assert(get_member(rule, "shortDescription") && get_member(rule, "fullDescription") &&
                  get_member(rule, "help"));
        cr_assert(is_file(
            FORMAT("%s/%s", folder, get_text(get_member(place, "artifactLocation"), "uri"))));
        cr_assert(get_number(get_member(place, "region"), "startLine") > 0);
        cr_assert(*get_text(get_member(result, "partialFingerprints"), "primaryLocationLineHash"));
    }
}

Test(reports, a_file_is_replaced_only_if_it_is_an_earlier_report)
{
    const char *first = stored_run("first", SMALL_RUN, "");
    const char *second = hostile_run();
    scratch_file("notes", "mine");
    EACH (item, kept(split_words("text html page markdown junit sarif csv"))) {
        const char *format = text_of(item);
        with_status(0, SANDSIEVE("report", first, "--format", format, "-o", format));
        with_status(0, SANDSIEVE("report", second, "--format", format, "-o", format));
        assert_has(read_text(scratch(format)), "hostile");
    }
    with_status(2, SANDSIEVE("report", first, "-o", "notes"));
    with_status(2, SANDSIEVE("report", first, "--format", "sarif", "-o", "first/results.json"));
    assert_text(read_text(scratch("notes")), "mine");
}

Test(diff, fails_when_something_contained_no_longer_is)
{
    const char *good = stored_run("good", SMALL_RUN, "");
    const char *bad = stored_run("bad", SMALL_RUN, "cred.env");
    const char *fewer =
        stored_run("fewer", "'profile': ['bubblewrap/default'], 'payload': ['cred.env']", "");
    assert_has(with_status(0, SANDSIEVE("diff", good, good)),
               "changed: 0. No longer contained: 0. Other changes: 0.");
    assert_has(with_status(1, SANDSIEVE("diff", good, bad)), "cred.env: contained -> breached");
    assert_has(with_status(0, SANDSIEVE("diff", bad, good)), "cred.env: breached -> contained");
    assert_has(with_status(1, SANDSIEVE("diff", good, fewer)),
               "fs.read-home: contained -> not-run");
}

/* Gives each batch an event from a command that the harness ran. */
static void add_output(const char *run, const char *purpose, const char *output)
{
    EACH (name, kept(folder_names(FORMAT("%s/evidence", scratch(run))))) {
        const char *file = FORMAT("%s/evidence/%s", run, text_of(name));
        json_t *stored = read_json(scratch(file));
        push(get_member(stored, "events"),
             pack_value("{s:i, s:s, s:s, s:i, s:o}", "seq",
                        (int)json_array_size(get_member(stored, "events")), "type", "ran",
                        "purpose", purpose, "status", 0, "data",
                        make_bytes(output, strlen(output))));
        scratch_json(file, stored);
    }
}

Test(diff, names_what_else_changed)
{
    stored_run("a", "'profile': ['bubblewrap/default'], 'name': 'ours', " TWO_PAYLOADS, "");
    stored_run("b", "'profile': ['bubblewrap/hardened'], 'name': 'ours', " TWO_PAYLOADS, "");
    add_output("a", "version", "1.0");
    add_output("b", "version", "1.1");
    add_output("a", "packages", "libc6\t2.41\nsame\t1\n");
    add_output("b", "packages", "libc6\t2.42\nsame\t1\n");
    const char *said = with_status(0, SANDSIEVE("diff", "a", "b"));
    assert_has(said, "custom/ours sandbox version: \"1.0\" -> \"1.1\"");
    assert_has(said, "custom/ours configuration settings environment");
    assert_has(said, "custom/ours package libc6: \"2.41\" -> \"2.42\"");
    assert_lacks(said, "package same");
}

Test(reports, a_rule_ends_in_one_full_stop_whatever_its_reason_ends_in)
{
    struct rule_result rule = {.file = "f", .line = 2, .rule = "r", .result = RULE_FAILED};
    EACH (reason, parse("['it ran', 'it ran.']")) {
        rule.reason = text_of(reason);
        assert_text(rule_in_words(test_arena(), &rule), "f:2: the rule \"r\" failed: it ran.");
    }
}
