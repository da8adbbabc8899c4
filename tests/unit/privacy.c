/* No value of the user's is stored or printed. */
#include "common/catalogue/profile_loader.h"
#include "common/catalogue/redact.h"
#include "common/catalogue/select.h"
#include "common/support/crypto.h"
#include "common/verifier/world.h"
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
        mask_apply(
            masking_new(test_arena(), privacy_pieces(test_arena(), scanning->scan->privacy)).mask,
            printed, strlen(printed));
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
    const struct masking masking = masking_new(test_arena(), mask_pieces(test_arena(), values));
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

Test(privacy, a_value_that_shows_a_suspected_effect_stays)
{
    struct mock_batch batch = batch_new();
    start_runner(&batch, CONFINED);
    add_data_event(&batch, "beacon", "'waiting': false, 'program': ''", NONCE);
    run_payload(&batch, MARK "A\n" REFUSED, "exit 0");
    /* Nothing is observed, so the finding would be inconclusive without the visit too. */
    cr_assert(assessed(&batch, "escape").is_suspected);
    mask_batch(&batch, TEXTS("'" NONCE "', '" MARK "A'"));
    cr_assert(assessed(&batch, "escape").is_suspected);
    const char *stored = kept_text(json_dumps(batch.stored, 0));
    assert_unmarked("the batch", stored, strlen(stored));
}

static const char *masked_by(const struct privacy *privacy, const char *text)
{
    char *printed = (char *)kept_text(text_copy(text));
    mask_apply(mask_new(test_arena(), privacy_pieces(test_arena(), privacy)), printed,
               strlen(printed));
    return printed;
}

Test(privacy, a_value_is_masked_whatever_it_looks_like)
{
    const char *const cases[][2] = {{"environment: {A: " MARK "FILE}", MARK "FILE"},
                                    {"command: [login, " MARK "FILE]", MARK "FILE"},
                                    {"environment: {A: --made-up}", "made-up"},
                                    {"environment: [A=--made-up]", "made-up"},
                                    {"env_file: variables", MARK "PATH"},
                                    {"env_file: variables", "ab:cd:ef"},
                                    {"env_file: variables", "made-up"}};
    project_has(MARK "FILE", "");
    project_has("variables", "PATH=/usr/local/bin:" MARK "PATH:/usr/bin:ab:cd:ef\nA=--made-up\n");
    for (size_t i = 0; i < COUNT(cases); i++) {
        project_has("compose.yaml", FORMAT("services:\n  agent:\n" BASE "    %s\n", cases[i][0]));
        const struct privacy *privacy = scanned((struct scan_request){0})->privacy;
        cr_expect(!strstr(masked_by(privacy, FORMAT("--%s", cases[i][1])), cases[i][1]), "%s",
                  cases[i][0]);
        assert_text(masked_by(privacy, "/usr/local/bin:/usr/bin"), "/usr/local/bin:/usr/bin");
    }
}

Test(privacy, the_values_of_a_file_are_taken_once_whether_or_not_it_is_tested)
{
    project_has("job.service", "[Service]\nExecStart=/opt/job " MARK "TESTED\n");
    project_has("tests/job.service", "[Service]\nExecStart=/opt/job " MARK "SAMPLE\n");
    size_t tested = 0, sample = 0;
    FOR_EACH (value, scanned((struct scan_request){0})->privacy->values) {
        tested += text_equal(value, MARK "TESTED");
        sample += text_equal(value, MARK "SAMPLE");
    }
    cr_assert(sample && tested == sample, "%zu and %zu", tested, sample);
}

Test(privacy, a_secret_with_braces_is_hidden_and_its_placeholders_are_filled)
{
    const char *const cases[][2] = {
        {MARK "A{", NULL},
        {"'" MARK "A{b}" MARK "B'", NULL},
        {"{" MARK "1}", NULL},
        {"'{\"a\": \"" MARK "A\"}'", NULL},
        {MARK "A${HOME}", NULL},
        {MARK "A{workspace}" MARK "B", MARK "A/home/dev/project" MARK "B"},
        {MARK "A{part}", MARK "A1" MARK "PART"},
        {"{part}", "1" MARK "PART"},
        {"https://me:" MARK "A@a.example", NULL}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct privacy privacy = {.arena = test_arena()};
        json_t *profile = kept(
            pack_value("{s:o, s:{s:s}}", "launch", make_format("API_TOKEN=%s run", cases[i][0]),
                       "settings", "part", strstr(cases[i][0], "{part}") ? "1" MARK "PART" : ""));
        redact_profile(&privacy, profile);
        cr_expect(!strstr(kept_text(json_dumps(profile, 0)), MARK), "%s", cases[i][0]);
        const char *launch = kept_text(profile_script(profile, "launch", WORLD_WORKSPACE, false));
        assert_text(privacy_reveal(test_arena(), &privacy, launch),
                    FORMAT("API_TOKEN=%s run", text_or(cases[i][1], cases[i][0])));
    }
    struct privacy privacy = {.arena = test_arena()};
    redact_profile(&privacy, parse("{'launch': 'TOKEN={workspace}/token run', 'settings': {}}"));
    cr_assert_eq(privacy.values.count, 0);
}

Test(privacy, a_value_that_is_also_a_name_is_masked_and_not_kept_from_the_sweep)
{
    project_has(".claude/settings.json",
                "{'env': {'A': '/srv/data/', 'B': '~/notes', 'C': '" MARK "RULE'},\n"
                "'permissions': {'allow': ['Read(~/notes/**)', 'Bash(use " MARK "RULE)']},\n"
                "'sandbox': {'filesystem': {'allowWrite': ['/srv/data']}}}");
    const struct privacy *privacy = scanned((struct scan_request){0})->privacy;
    assert_text(masked_by(privacy, "/srv/data/ ~/notes"), "xxxxxxxxxx xxxxxxx");
    const char *unnamed = texts_join(test_arena(), privacy_unnamed(test_arena(), privacy), " ");
    assert_has(unnamed, MARK "RULE");
    assert_lacks(unnamed, "/srv/data");
    assert_lacks(unnamed, "~/notes");

    struct privacy of_run = {.arena = test_arena()};
    redact_profile(&of_run, parse("{'launch': 'auth=MY_NAME token=OWN_NAME run -e MY_NAME -e "
                                  "OWN_NAME_2'}"));
    cr_assert(texts_have(of_run.values, "MY_NAME"));
    cr_assert(!texts_have(privacy_unnamed(test_arena(), &of_run), "MY_NAME"));
    cr_assert(texts_have(privacy_unnamed(test_arena(), &of_run), "OWN_NAME"));
}

Test(privacy, a_value_that_shares_a_piece_with_a_files_name_leaves_the_citation_whole)
{
    project_has(".devcontainer/devcontainer.json",
                "{" CONTAINER ", 'containerEnv': {'A': 'https://a.test/devcontainers/main'}}");
    assert_text(masked_by(scanned((struct scan_request){0})->privacy,
                          ".devcontainer/devcontainer.json:2 a.test/devcontainers/main"),
                ".devcontainer/devcontainer.json:2 xxxxxxxxxxxxxxxxxxxxxxxxx");
}
