/* The manual's figures are those that `./dev publish` writes. */
#include "tests/support/expected.h"

Test(manual, the_signed_run_has_the_expected_verdicts)
{
    EACH (trial,
          get_member(read_json(SOURCE_DIR "/results/reference/run/results.json"), "trials")) {
        const char *profile = get_text(trial, "profile"), *payload = get_text(trial, "payload");
        if (!text_ends(profile, "-in-docker-everyday"))
            assert_text(verdict_of_trial(trial), expected_verdict(profile, payload));
        else /* An agent opens nothing that its container holds. */
            cr_expect_eq(member_is(trial, "verdict", "breached"),
                         text_equal(expected_verdict("docker/everyday", payload), "breached"), "%s",
                         get_text(trial, "key"));
    }
}

Test(manual, the_signed_run_has_every_profile_and_passed_every_control)
{
    const json_t *record = read_json(SOURCE_DIR "/results/reference/run/results.json");
    EACH (control, get_member(record, "controls"))
        cr_expect(get_flag(control, "passed"), "%s", get_text(control, "id"));
    EACH_MEMBER (id, verdicts, expectations()) {
        bool found = false;
        EACH (score, get_member(record, "scores"))
            found |= member_is(score, "profile", id);
        cr_expect(found, "%s", id);
    }
}

Test(manual, no_published_figure_has_drifted)
{
    const char *const script =
        "mkdir -p docs/sandboxes results && ln -s \"$0/results/reference\" results &&"
        "for page in README.md docs/sandboxes/all.md"
        "    docs/sandboxes/agents.md; do"
        "    sed -E '/^[|] `.* ([0-9]+ of [0-9]+|breached|contained) [|]/s/( [|]).*/\\1/'"
        "        \"$0/$page\" >$page; done &&"
        "sh \"$0/docs/publish.sh\" \"$1\" &&"
        "for page in README.md docs/sandboxes/*; do diff \"$0/$page\" $page || exit; done";
    struct outcome outcome = COMMAND("sh", "-c", script, SOURCE_DIR, RELEASED_PROGRAM);
    cr_assert(outcome.status == 0, "run ./dev publish:\n%.3000s%s", outcome.out, outcome.err);
}

Test(manual, every_profile_but_the_opened_ones_has_a_row)
{
    const char *page = read_text(SOURCE_DIR "/docs/sandboxes/all.md");
    FOR_EACH (profile, shipped()->profiles)
        if (!text_ends(profile->id, "opened") && !text_starts(profile->id, "reference/"))
            assert_has(page, FORMAT("\n| `%s` | ", profile->id));
}
