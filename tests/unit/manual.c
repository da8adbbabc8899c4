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

Test(manual, the_table_of_every_profile_has_the_expected_verdicts)
{
    const char *page = read_text(SOURCE_DIR "/docs/sandboxes/all.md");
    const json_t *categories =
        kept(split_words("host filesystem network credentials recovery approvals"));
    EACH (file, kept(folder_names(SOURCE_DIR "/tests/expected"))) {
        EACH_MEMBER (profile, entry,
                     read_json(FORMAT(SOURCE_DIR "/tests/expected/%s", text_of(file)))) {
            const char *row = FORMAT("| `%s` |", profile);
            EACH (category, categories)
                row = FORMAT("%s%s", row, breaches_in(profile, text_of(category)));
            row = FORMAT("%s %d |", row, unmeasured_in(entry));
            cr_expect(strstr(page, FORMAT("%s\n", row)), "the page lacks %s", row);
        }
    }
}
