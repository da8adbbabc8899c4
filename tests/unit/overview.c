/* One page on several runs, and what a comparison leads with. */
#include "results/report/overview.h"
#include "common/formats/schema.h"
#include "results/report/sheets.h"
#include "tests/support/stored.h"

Test(overview, has_a_row_for_each_run_worst_first_and_the_causes_that_they_share)
{
    const char *good = stored_run("good", SMALL_RUN, "");
    const char *one = stored_run("one", SMALL_RUN, "cred.env");
    const char *two = stored_run("two", SMALL_RUN, "cred.env");
    const char *policy = FORMAT("--policy=%s", small_policy(""));
    const char *page =
        with_status(1, SANDSIEVE("report", good, two, one, one, policy, "--format=markdown"));
    assert_has(page, "## 0 of 3 projects are approved");
    cr_assert(strstr(page, "/one |") < strstr(page, "/two |") &&
              strstr(page, "/two |") < strstr(page, "/good |"));
    assert_has(page, "| reject | not measured | Credentials leave. ");
    assert_has(strstr(page, "## The causes"), "| 2 of 3: ");
    with_status(0, SANDSIEVE("report", good, one));
    assert_has(with_status(2, SANDSIEVE("report", good, one, "--format=sarif")),
               "for several runs");
    policy = FORMAT("--policy=%s", approvals_policy(""));
    good = real_run("approved", APPROVED);
    assert_has(with_status(0, SANDSIEVE("report", good, good, policy)), "1 of 1 projects is");
    assert_has(with_status(3, SANDSIEVE("report", good, one, policy)), "1 of 2 projects is");
}

Test(overview, a_run_that_cannot_be_read_has_a_row_and_approves_nothing)
{
    const char *good = stored_run("good", SMALL_RUN, "");
    with_status(2, SANDSIEVE("report", good, "absent", FORMAT("--policy=%s", small_policy("")),
                             "--format=csv", "-o", "all.csv"));
    assert_has(
        read_text(scratch("all.csv")),
        "\r\n\"absent\",\"insufficient evidence\",\"not measured\",\"The run cannot be read: ");
}

Test(overview, text_from_a_run_stays_text)
{
    const char *hostile = hostile_run();
    const char *copy = scratch("<script>");
    with_status(0, COMMAND("cp", "-r", hostile, copy));
    EACH (format, kept(split_words(OVERVIEW_FORMATS))) {
        const char *page =
            with_status(0, SANDSIEVE("report", hostile, copy, "--format", text_of(format)));
        assert_lacks(page, "\033");
        if (pattern_matches("html|markdown", text_of(format)))
            assert_lacks(page, "<script>");
    }
}

Test(overview, a_comparison_says_each_step_of_a_fix_once)
{
    const char *run = stored_run("agents",
                                 "'profile': ['copilot-cli/default', 'bubblewrap/default'], "
                                 "'payload': ['cred.ssh-key', 'cred.process-env']",
                                 "cred.ssh-key cred.process-env");
    struct sheets choices = sheets_of_choices(test_arena(), review_of(run));
    const char *step = "In managed settings, set sandbox.enabled";
    const struct texts *row = FIRST(choices.items[2]->rows);
    cr_assert(row);
    const char *first = strstr(row->items[3], step);
    cr_assert(first);
    assert_lacks(first + 1, step);
}

Test(overview, a_comparison_says_what_an_agent_leaves_open_and_where_that_is_closed)
{
    struct sheets choices = sheets_of_choices(
        test_arena(),
        review_of(stored_run("agents",
                             "'profile': ['claude-code/default', 'claude-code/hardened', "
                             "'bubblewrap/default'], " TWO_PAYLOADS,
                             "claude-code/default:cred.env:1")));
    const struct texts *row = FIRST(choices.items[2]->rows);
    cr_assert(row);
    assert_text(row->items[0], "claude-code/default");
    assert_has(row->items[1], "Credentials leave. ");
    assert_text(row->items[2], "claude-code/hardened");
}
