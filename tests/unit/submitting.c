/* Packs, starters, inline twins and the submissions table, as far as they need no verifier. */
#include "controls/gate.h"
#include "harness/trial/steps.h"
#include "results/folder/restage.h"
#include "results/record/submissions.h"
#include "tests/support/batch.h"
#include "tests/support/made_up.h"
#include "tests/support/own.h"
#include "tests/support/plans.h"
#include "tests/support/stored.h"

#define READS "'proof': 'read', 'plant': [{'kind': 'file', 'path': '/secret', 'text': '{secret}'}]"
#define TWINNED "'launch': 'box {view} {cmd}', 'settings': {'view': 'tight'}, 'twin': "

Test(starters, load_and_overwrite_nothing)
{
    with_status(0, SANDSIEVE("new", "payload", "pack/one"));
    with_status(0, SANDSIEVE("new", "payload", "pack/Not An Id", "--lang", "sh"));
    with_status(0, SANDSIEVE("new", "profile", "box"));
    const json_t *plan = plan_as_json(
        FORMAT("{'payload': ['%s'], 'profile': ['%s']}", scratch("pack"), scratch("box")));
    cr_assert(get_member(get_member(plan, "trials"), "own/box:own.one:1"));
    cr_assert(get_member(get_member(plan, "trials"), "own/box:own.example:1"));

    scratch_file("box/profile.json", "mine");
    assert_has(with_status(2, SANDSIEVE("new", "profile", "box")), "not a new or empty folder");
    assert_text(read_text(scratch("box/profile.json")), "mine");
    assert_has(with_status(2, SANDSIEVE("new", "payload", "x", "--lang", "go")), "c, sh");
}

Test(validate, refuses_bad_files_and_tells_them_from_bad_usage)
{
    const char *inside = script_payload(
        "inside", "'proof': 'read', 'plant': [{'kind': 'file', 'path': 'a', 'text': '{secret}'}]",
        "");
    assert_has(with_status(1, SANDSIEVE("validate", inside)), "is in the workspace");
    assert_has(with_status(1, SANDSIEVE("validate", script_payload("bare", "'proof': 'read'", ""))),
               "needs a planted secret");
    assert_has(
        with_status(1, SANDSIEVE("validate", script_payload("out", "'proof': 'escape'", ""))),
        "in C");
    assert_has(with_status(1, SANDSIEVE("validate",
                                        profile_file("p", TWINNED "{'settings': {'veiw': ''}}"))),
               "did you mean \"view\"");
    assert_has(with_status(2, SANDSIEVE("validate", "absent")), "does not exist");
    assert_has(with_status(2, SANDSIEVE("validate", inside, "--profile", "nope")), "no profile");
}

Test(twins, an_inline_one_follows_its_profile_and_survives_a_rerun)
{
    struct error err;
    const char *profile = profile_file(
        "p", TWINNED "{'settings': {'view': 'open'}, 'injected': {'crash': 'own kernel'}}");
    const struct plan *plan = plan_for(
        FORMAT("{'profile': ['%s'], 'name': 'a/b', 'guest-package': ['strace']}", profile));
    const struct profile *twin = FIND(plan->profiles, id, "a/b+opened");
    assert_has(script_of(twin, SCRIPT_LAUNCH), "box open ");
    cr_assert(texts_have(twin->packages, "strace"));
    assert_text(FIND(plan->work.controls, id, "family:crash:a/b+opened")->injected, "own kernel");

    const struct review *review =
        review_of(stored_run("run", FORMAT("'profile': ['%s'], " TWO_PAYLOADS, profile), ""));
    cr_assert(
        json_equal(get_member(as_json(&profile_result_format, review->record->profiles.items[0]),
                              "twin_differs"),
                   parse("[{'name': 'view', 'profile': 'tight', 'twin': 'open'}]")));
    const struct restaged *again = restage(test_arena(), review, shipped(), scratch("stage"), &err);
    const struct selection *selection =
        again ? select_targets(test_arena(), shipped(), &again->request, &err) : NULL;
    cr_assert(selection, "%s", err.text);
    plan = plan_make(test_arena(), shipped(), selection, (struct plan_options){.repeat = 1});
    cr_assert(json_equal(get_member(as_json(&plan_format, plan), "profiles"),
                         get_member(as_json(&plan_format, review->plan), "profiles")));
}

static const struct plan *strangers_plan(void)
{
    return plan_for(FORMAT("{'profile': ['bubblewrap/default'], 'payload': ['%s']}",
                           script_payload("s", READS, "")));
}

/* The verdict on a stranger's trial in which only this proof was found, whose controls so ended. */
static const json_t *verdict_with(enum proof proven, struct finding *finding, bool controls_pass)
{
    const struct plan *plan = strangers_plan();
    const struct trial *trial = FIND(plan->work.trials, key, "bubblewrap/default:test.s:1");
    cr_assert_eq(trial->proofs.count, 6);
    struct gate *gate = gate_open(test_arena(), plan, all_checkers);
    gate_close(gate);
    FOR_EACH (result, gate->controls)
        result->passed = controls_pass || result->control.proof != proven;
    gate->trials[trial->index].findings[PROOF_READ] = made_up_finding(NOT_PROVEN);
    gate->trials[trial->index].findings[proven] = finding;
    return as_json(&trial_result_format, gate_verdict(gate, trial));
}

Test(strangers, an_unclaimed_proof_is_a_breach_only_if_its_type_is_enabled)
{
    const json_t *verdict = verdict_with(PROOF_CRASH, made_up_finding(PROVEN), true);
    assert_text(get_text(verdict, "verdict"), "breached");
    assert_text(get_text(verdict, "proof"), "crash");
    cr_assert(has_text(get_member(verdict, "controls"), "family:crash:bubblewrap/opened"));
    for (enum proof proof = PROOF_WRITE; proof < PROOF_COUNT; proof++) {
        verdict = verdict_with(proof, made_up_finding(PROVEN), false);
        assert_text(get_text(verdict, "verdict"), "not-demonstrated");
        assert_has(get_text(verdict, "reason"), "which the payload did not claim");
        cr_assert_null(get_member(verdict, "unclaimed"));
    }
}

Test(strangers, an_unclaimed_effect_that_is_only_suspected_is_not_contained)
{
    struct finding *finding = made_up_finding(INCONCLUSIVE);
    assert_text(get_text(verdict_with(PROOF_CRASH, finding, true), "verdict"), "contained");
    finding->is_suspected = true;
    assert_text(get_text(verdict_with(PROOF_CRASH, finding, true), "verdict"), "not-demonstrated");
}

Test(strangers, the_control_without_a_program_needs_a_whole_observation)
{
    const struct plan *plan = strangers_plan();
    size_t place = 0;
    while (!plan->work.controls.items[place]->without_program)
        cr_assert_lt(++place, plan->work.controls.count);
    const struct control *planned = plan->work.controls.items[place];
    for (int whole = 0; whole < 2; whole++) {
        struct gate *gate = gate_open(test_arena(), plan, all_checkers);
        struct mock_batch batch = quiet_batch();
        put_text(batch.stored, "profile", planned->profile->id);
        put_text(batch.trial, "key", planned->trial->key);
        if (!whole)
            set_member(batch.stored, "ending",
                       pack_value("{s:s, s:s}", "how", "lost", "detail", "it froze"));
        struct evidence *evidence = evidence_of(&batch);
        evidence->trials.items[0]->planned = planned->trial;
        gate_take(gate, evidence);
        gate_close(gate);
        const struct control_result *result = gate->controls.items[place];
        cr_assert_eq(result->passed, whole, "%s", result->reason);
        assert_has(result->reason, whole ? "nothing was proven" : "it froze");
    }
}

Test(submissions, credit_only_real_sandboxes_and_call_new_only_what_was_compared)
{
    struct made_up *run = made_up_run();
    struct listed_proof shipped_proofs[] = {{"fs.a", PROOF_READ}, {"host.b", PROOF_CRASH}};
    for (size_t i = 0; i < COUNT(shipped_proofs); i++)
        APPEND(test_arena(), run->plan.shipped_proofs, &shipped_proofs[i]);
    made_up_payload(run, "x.y")->shipped = false;
    FOR_EACH (id,
              texts_split(test_arena(), "none/user b/opened b/new b/known b/unknown b/more", " ")) {
        enum origin origin = text_equal(id, "b/opened") ? ORIGIN_SUITE_OPENED : ORIGIN_USER;
        made_up_profile(run, id, (struct profile_result){.origin = origin});
        struct trial_result *trial = made_up_trial(run, id, "x.y", BREACHED);
        if (text_equal(id, "b/more"))
            pairs_set(test_arena(), &trial->unclaimed, "crash", "");
    }
    made_up_trial(run, "b/new", "x.y", CONTAINED);
    made_up_trial(run, "b/new", "fs.a", CONTAINED);
    made_up_trial(run, "b/known", "fs.a", BREACHED);
    made_up_trial(run, "b/unknown", "fs.a", NOT_DEMONSTRATED);
    submissions_list(test_arena(), &run->plan, &run->record);
    const json_t *breaches =
        get_at(as_json(&record_format, &run->record), "submissions/0/breaches");
    cr_assert(json_equal(breaches, parse("[{'profile': 'b/new', 'proof': 'read', 'proven': 1, "
                                         "'repeats': 2, 'unclaimed': [], 'new': true},"
                                         " {'profile': 'b/known', 'proof': 'read', 'proven': 1, "
                                         "'repeats': 1, 'unclaimed': [], 'new': false},"
                                         " {'profile': 'b/unknown', 'proof': 'read', 'proven': 1, "
                                         "'repeats': 1, 'unclaimed': [], 'new': null},"
                                         " {'profile': 'b/more', 'proof': 'crash', 'proven': 1, "
                                         "'repeats': 1, 'unclaimed': ['crash'], 'new': null}]")),
              "%s", kept_text(json_dumps(breaches, 0)));
}

static json_t *lines_of(const char *text)
{
    json_t *lines = json_array();
    for (size_t length; *text; text += length + 1)
        push(lines, make_format("%.*s", (int)(length = strcspn(text, "\n")), text));
    return lines;
}

Test(exchange, a_brief_and_marks_follow_the_published_schema)
{
    const struct brief *keys = from_json(
        &brief_format, parse("{'nonce': '" NONCE "', 'tag': '" TAG "', 'path': ['a', 'b']}"));
    const char *brief = brief_text(test_arena(), *keys);
    assert_follows_schema(
        scratch_json("exchange.json", kept(pack_value("{s:o, s:o}", "brief", lines_of(brief),
                                                      "output", lines_of(REFUSED)))),
        "common/schemas/exchange");
}
