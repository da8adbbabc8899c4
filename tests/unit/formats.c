/* The readers and writers of stored files. */
#include "common/catalogue/filling.h"
#include "common/formats/schema.h"
#include "results/folder/folder.h"
#include "tests/support/stored.h"

Test(formats, a_field_of_a_plan_that_is_missing_or_wrong_is_named)
{
    const struct {
        const char *place, *key;
        json_t *value; /* null to leave it out */
        const char *why;
    } cases[] = {
        {"trials", "repeat", NULL, "repeat: it is missing"},
        {"trials", "repeat", kept(json_string("1")), "repeat: expected a number"},
        {"payloads", "shipped", NULL, "shipped: it is missing"},
        {"payloads", "shipped", kept(json_integer(1)), "shipped: expected true or false"},
        {"controls", "kind", NULL, "kind: it is missing"},
        {"controls", "kind", kept(json_string("neutral")), "kind: \"neutral\" is not known"},
    };
    const char *run = stored_run("run", SMALL_RUN, "");
    const json_t *original = read_json(scratch("run/" PLAN_FILE));
    with_status(0, SANDSIEVE("report", run));
    for (size_t i = 0; i < COUNT(cases); i++) {
        json_t *plan = kept(json_deep_copy(original));
        json_t *all = get_member(plan, cases[i].place);
        json_t *first = json_is_array(all) ? json_array_get(all, 0)
                                           : json_object_iter_value(json_object_iter(all));
        cr_assert(json_object_del(first, cases[i].key) == 0, "%s", cases[i].key);
        if (cases[i].value)
            json_object_set(first, cases[i].key, cases[i].value);
        scratch_json("run/" PLAN_FILE, plan);
        assert_has(with_status(2, SANDSIEVE("report", run)), cases[i].why);
    }
}

Test(formats, a_plan_that_is_read_and_written_again_is_the_stored_one)
{
    struct error err;
    const struct plan *plan = folder_plan(test_arena(), FIRST_RELEASED "/run", &err);
    cr_assert(plan, "%s", err.text);
    cr_assert(json_equal(as_json(&plan_format, plan), read_json(FIRST_RELEASED "/run/" PLAN_FILE)));
}

/* A name with a digit in it is no placeholder, and would reach the payload as it is. */
Test(formats, no_shipped_manifest_keeps_a_placeholder_once_it_is_filled)
{
    const struct fresh_values values = {"tag", "nonce", "secret", "token", "stale", 1};
    const struct profile *profile = catalogue_profile(shipped(), "none/user");
    FOR_EACH (manifest, shipped()->payloads) {
        struct error err;
        AUTO_ARENA struct arena arena = {0};
        const struct manifest *filled = filling_manifest(&arena, manifest, profile, &values, &err);
        const char *text = kept_text(json_dumps(verbatim_value(filled->stored), 0));
        cr_expect(!pattern_matches("[^$][{][a-z][a-z0-9_]*[}]", text), "%s", text);
    }
}

/* A placeholder among a key's values may stand for a list. */
Test(formats, a_list_within_a_brief_adds_its_values)
{
    struct error err;
    AUTO_ARENA struct arena arena = {0};
    const struct brief *brief =
        codec_new(&arena, &brief_format, parse("{'host': ['a', ['b', 'c'], 7]}"), &err);
    assert_text(texts_join(&arena, brief_values(*brief, "host"), " "), "a b c 7");
}
