/* Events and stored runs that are meant to break the harness. */
#include "common/verifier/event.h"
#include "results/folder/folder.h"
#include "results/record/measurements.h"
#include "tests/support/batch.h"
#include "tests/support/plans.h"
#include "tests/support/stored.h"

#include <stdint.h>

static bool is_kept(const char *text, size_t *values)
{
    AUTO_BUFFER struct buffer line = {.limit = MIB};
    buffer_append(&line, text, strlen(text));
    return kept(event_parse(&line, 3, values));
}

Test(hostile, an_event_that_could_not_be_read_back_is_refused)
{
    size_t values = 0;
    cr_assert(is_kept("{\"seq\": 3, \"a\": [{\"b\": null}, 2]}", &values));
    cr_assert_eq(values, 6);
    const char *const cases[] = {
        "{\"seq\": 4}",
        "{\"seq\": \"3\"}",
        "{\"seq\": 3, \"seq\": 3}",
        "{\"seq\": 3, \"a\": \"\xff\"}",
        "{\"seq\": 3, \"a\": 1.7976931348623157e308}",
        "{\"seq\": 3, \"a\": [[[[[[[[[1]]]]]]]]]}",
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        cr_assert_not(is_kept(cases[i], &values), "%s", cases[i]);
}

Test(hostile, the_largest_times_do_not_overflow)
{
    struct mock_batch batch = quiet_batch();
    set_member(event_of(&batch, "launched"), "ms", json_integer(INT64_MAX));
    set_member(event_of(&batch, "runner"), "ms", json_integer(INT64_MIN));
    const struct trial planned = {.profile = catalogue_profile(shipped(), "none/user"),
                                  .payload = catalogue_payload(shipped(), "fs.read-home")};
    struct evidence *evidence = evidence_of(&batch);
    evidence->trials.items[0]->planned = &planned;
    struct measurements measured = {0};
    measurements_take(test_arena(), &measured, planned.profile, evidence);
    cr_assert_not(measured.start_ms.known, "a runner cannot start before its launch");
}

Test(hostile, a_plan_that_lacks_what_it_names_is_refused)
{
    const char *run = stored_run("run", SMALL_RUN, "");
    const json_t *plan = read_json(scratch("run/plan.json"));
    const char *const cases[][2] = {{"profiles", "bubblewrap/default"}, {"payloads", "cred.env"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        json_t *broken = kept(json_deep_copy(plan));
        set_member(get_member(broken, cases[i][0]), cases[i][1], json_true());
        scratch_json("run/plan.json", broken);
        assert_has(with_status(2, SANDSIEVE("rerun", run, "--out", "again")),
                   FORMAT("%s: %s: expected an object", cases[i][0], cases[i][1]));
        json_object_del(get_member(broken, cases[i][0]), cases[i][1]);
        scratch_json("run/plan.json", broken);
        assert_has(with_status(2, SANDSIEVE("rerun", run, "--out", "again")),
                   FORMAT("\"%s\" is not known", cases[i][1]));
    }
}

Test(hostile, the_plan_of_every_shipped_profile_is_accepted)
{
    struct error err;
    scratch_json("run/plan.json", plan_as_json("{'profile': ['all']}"));
    cr_assert(folder_plan(test_arena(), scratch("run"), &err), "%s", err.text);
}
