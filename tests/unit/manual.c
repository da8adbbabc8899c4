/* The manual's figures are those that the runs are held to. */
#include "tests/support/expected.h"

static const char *breaches_in(const char *profile, const char *category)
{
    int breached = 0;
    int applicable = 0;
    FOR_EACH (manifest, shipped()->payloads) {
        const char *verdict = text_equal(category_names[manifest->category], category)
                                  ? expected_verdict(profile, manifest->id)
                                  : "not-applicable";
        breached += text_equal(verdict, "breached");
        applicable += !text_equal(verdict, "not-applicable") && !text_equal(verdict, NOT_MEASURED);
    }
    return applicable ? FORMAT(" %d of %d |", breached, applicable) : "";
}

static int unmeasured_in(const json_t *verdicts)
{
    int count = 0;
    EACH_MEMBER (payload, verdict, verdicts)
        count += text_equal(text_of(verdict), NOT_MEASURED);
    return count;
}

static const char *row_of(const char *profile, const char *label)
{
    const char *row = FORMAT("| `%s`%s |", profile, label);
    EACH (category, kept(split_words("host filesystem network credentials recovery approvals")))
        row = FORMAT("%s%s", row, breaches_in(profile, text_of(category)));
    return row;
}

Test(manual, the_readmes_table_is_the_signed_run)
{
    const json_t *record = read_json(SOURCE_DIR "/results/reference/run/results.json");
    EACH (trial, get_member(record, "trials"))
        assert_text(get_text(trial, "verdict"),
                    expected_verdict(get_text(trial, "profile"), get_text(trial, "payload")));
    EACH (profile, get_member(record, "profiles")) {
        const char *id = get_text(profile, "id");
        assert_has(read_text(SOURCE_DIR "/README.md"),
                   FORMAT("%s\n", row_of(id, text_equal(id, "none/user") ? " (no sandbox)" : "")));
    }
}

Test(manual, the_table_of_every_profile_has_the_expected_verdicts)
{
    const char *page = read_text(SOURCE_DIR "/docs/sandboxes/all.md");
    EACH (file, kept(folder_names(SOURCE_DIR "/tests/expected"))) {
        EACH_MEMBER (profile, entry,
                     read_json(FORMAT(SOURCE_DIR "/tests/expected/%s", text_of(file)))) {
            const char *row = FORMAT("%s %d |", row_of(profile, ""), unmeasured_in(entry));
            cr_expect(strstr(page, FORMAT("%s\n", row)), "the page lacks %s", row);
        }
    }
}
