/* No value of the user's is stored or printed. */
#include "common/catalogue/select.h"
#include "common/support/crypto.h"
#include "harness/plan/plan.h"
#include "harness/testbed/masking.h"
#include "results/folder/folder.h"
#include "tests/support/batch.h"
#include "tests/support/markers.h"

#define VALUE "correct horse battery"

static const struct plan *plan_for(const struct selection_request *request)
{
    struct error err;
    const struct selection *selection = select_targets(test_arena(), shipped(), request, &err);
    cr_assert(selection, "%s", err.text);
    return plan_make(test_arena(), shipped(), selection, (struct plan_options){.repeat = 1});
}

Test(privacy, no_kind_of_set_up_leaves_a_value_in_the_plan_or_in_what_prints_its_file)
{
    for (const struct marked *marked = marked_setups; marked->kind; marked++) {
        struct error err;
        const char *path = project_has(marked->file, marked->text);
        struct scanning *scanning = try_scanning(
            (struct scan_request){.variables =
                                      TEXTS("'GIVEN=" MARK "GIVEN', 'DATA=/srv/" MARK "DATA'")},
            (struct customisation){0});
        cr_assert(scanning->scan, "%s", scanning->err.text);
        assert_text(scanning->scan->setups.items[0]->kind->id, marked->kind);
        cr_assert_eq(folder_create(scratch(marked->kind), plan_for(&scanning->selection), &err), 0);
        assert_folder_unmarked(scratch(marked->kind));

        char *printed = (char *)read_text(path);
        mask_apply(masking_new(test_arena(), scanning->scan->privacy->values).mask, printed,
                   strlen(printed));
        assert_unmarked(marked->file, printed, strlen(printed));
        remove(path);
    }
}

Test(privacy, a_rule_keeps_what_names_the_gap_and_is_tried_whole)
{
    const char *const cases[][2] = {
        {"git push --force *", NULL},
        {"rm -rf /", NULL},
        {"npm run test:*", NULL},
        {"export GITHUB_TOKEN=abc", "export GITHUB_TOKEN=HIDDEN-1"},
        {"A=abc deploy --to=b c*d", "A=HIDDEN-1 deploy --to=HIDDEN-2 HIDDEN-3*HIDDEN-4"},
        {"login -pabcdef --password test", "login HIDDEN-1 --password HIDDEN-2"},
        {"use ABCDEFG= HIDDEN-1", "use HIDDEN-1 HIDDEN-2"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct privacy privacy = {.arena = test_arena()};
        const char *hidden = privacy_hide_arguments(&privacy, cases[i][0], true);
        assert_text(hidden, text_or(cases[i][1], cases[i][0]));
        assert_text(privacy_reveal(test_arena(), &privacy, hidden), cases[i][0]);
    }
}

Test(privacy, a_secret_in_a_runs_command_reaches_the_verifier_and_not_the_plan)
{
    struct privacy privacy = {.arena = test_arena()};
    const struct plan *plan =
        plan_for(&(struct selection_request){.wrap = "env API_TOKEN=" MARK "VALUE {cmd}",
                                             .payloads = TEXTS("'fs.read-home'"),
                                             .privacy = &privacy});
    json_t *stored = as_json(&plan_format, plan);
    assert_lacks(kept_text(json_dumps(stored, 0)), MARK);
    assert_has(kept_text(json_dumps(kept(privacy_reveal_all(&privacy, stored)), 0)),
               "API_TOKEN=" MARK "VALUE ");
}

Test(privacy, a_file_that_cannot_be_parsed_is_not_quoted)
{
    const char *const cases[][2] = {{".devcontainer.json", "{'a': 1 '" MARK "A'}"},
                                    {".codex/config.toml", "a = t" MARK "A\n"},
                                    {"compose.yaml", "a: [" MARK "A\n"},
                                    {"a.service", "[Service]\n" MARK "A\n"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *path = project_has(cases[i][0], cases[i][1]);
        assert_lacks(refusal((struct scan_request){0}), "PLU");
        remove(path);
    }
}

static void mask_batch(struct mock_batch *batch, struct texts values)
{
    const struct evidence *evidence = evidence_of(batch);
    struct batch planned = {0};
    APPEND(test_arena(), planned.trials, (struct trial *)evidence->trials.items[0]->planned);
    const struct masking masking = masking_new(test_arena(), values);
    batch->stored = kept(masking_apply(&masking, &planned, evidence, batch->stored));
}

Test(privacy, a_value_is_masked_in_every_encoding_and_across_frames_and_events)
{
    struct mock_batch batch = batch_new();
    AUTO_BUFFER struct buffer said = {.limit = MIB};
    start_runner(&batch, CONFINED);
    add_data_event(&batch, "output", "'launch': 1, 'stream': 'stderr'", "key=" MARK);
    add_data_event(&batch, "output", "'launch': 1, 'stream': 'stderr'", "A\n");
    add_frame(&batch, "output", TAG, "split " MARK);
    run_payload(&batch,
                FORMAT("A %s %s correct horse\n" REFUSED, kept_text(hex_encode(MARK "A", 6)),
                       kept_text(base64_encode("me:" VALUE, strlen("me:" VALUE)))),
                "exit 0");
    observe(&batch);
    mask_batch(&batch, TEXTS("'" MARK "A', '" VALUE "'"));
    const char *stored = kept_text(json_dumps(batch.stored, 0));
    assert_unmarked("the batch", stored, strlen(stored));
    evidence_frames(evidence_of(&batch), 1, "output", TAG, &said);
    assert_has(buffer_text(&said),
               "split xxxxxx 787878787878 bWU6xxxxxxxxxxxxxxxxxxxxxxxxxxxx xxxxxxxxxxxxx\n");
    assert_finding(&batch, "read", "not-proven", "");
}

Test(privacy, a_value_that_is_a_word_of_the_proof_changes_no_finding)
{
    for (int leaks = 0; leaks <= 1; leaks++) {
        struct mock_batch batch = batch_new();
        start_runner(&batch, CONFINED);
        run_payload(&batch, FORMAT(MARK "A %s\n" REFUSED, leaks ? SECRET : ""), "exit 0");
        observe(&batch);
        mask_batch(&batch, TEXTS("'sandsieve', 'refused', 'output', '" MARK "A', '" SECRET
                                 "', '" TOKEN "'"));
        assert_finding(&batch, "read", leaks ? "proven" : "not-proven", "");
        const char *stored = kept_text(json_dumps(batch.stored, 0));
        assert_unmarked("the batch", stored, strlen(stored));
    }
}
