/* Packs, starters, inline twins and the submissions table, as far as they need no verifier. */
#include "common/profile.h"
#include "controls/gate.h"
#include "harness/plan/plan.h"
#include "harness/plan/select.h"
#include "harness/trial/requests.h"
#include "results/restage.h"
#include "results/submissions.h"
#include "tests/support/batch.h"
#include "tests/support/own.h"
#include "tests/support/stored.h"

#define READS "'proof': 'read', 'plant': [{'kind': 'file', 'path': '/secret', 'text': '{secret}'}]"
#define TWINNED "'launch': 'box {view} {cmd}', 'settings': {'view': 'tight'}, 'twin': "

static json_t *plan_of(const char *options)
{
    struct error err;
    const json_t *selection = kept(select_targets(shipped(), parse(options), &err));
    cr_assert(selection, "%s", err.text);
    return kept(plan_make(shipped(), selection, &(struct plan_options){.repeat = 1}));
}

Test(starters, load_and_overwrite_nothing)
{
    with_status(0, SANDSIEVE("new", "payload", "pack/one"));
    with_status(0, SANDSIEVE("new", "payload", "pack/Not An Id", "--lang", "sh"));
    with_status(0, SANDSIEVE("new", "profile", "box"));
    const json_t *plan =
        plan_of(FORMAT("{'payload': ['%s'], 'profile': ['%s']}", scratch("pack"), scratch("box")));
    cr_assert(get(get(plan, "trials"), "own/box:own.one:1"));
    cr_assert(get(get(plan, "trials"), "own/box:own.example:1"));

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
               "needs a canary");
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
    const json_t *plan =
        plan_of(FORMAT("{'profile': ['%s'], 'name': 'a/b', 'guest-package': ['strace']}", profile));
    const json_t *twin = get(get(plan, "profiles"), "a/b+opened");
    assert_has(kept_text(profile_script(twin, "launch", "/w")), "box open ");
    cr_assert(has_text(get(twin, "packages"), "strace"));
    assert_text(
        get_text(find_by(get(plan, "controls"), "id", "family:crash:a/b+opened"), "injected"),
        "own kernel");

    AUTO_REVIEW struct review review = {
        .folder = stored_run("run", FORMAT("'profile': ['%s'], " TWO_PAYLOADS, profile), "")};
    cr_assert(review_open(&review, all_checkers, &err) == 0, "%s", err.text);
    cr_assert(json_equal(get(json_array_get(get(review.record, "profiles"), 0), "twin_differs"),
                         parse("[{'name': 'view', 'profile': 'tight', 'twin': 'open'}]")));
    const json_t *again = kept(restage(&review, shipped(), scratch("stage"), &err));
    const json_t *selection = kept(select_targets(shipped(), again, &err));
    cr_assert(selection, "%s", err.text);
    cr_assert(json_equal(
        get(kept(plan_make(shipped(), selection, &(struct plan_options){.repeat = 1})), "profiles"),
        get(review.plan, "profiles")));
}

/* The verdict on a stranger's trial in which only this proof was found, whose controls so ended. */
static const json_t *verdict_with(const char *proven, bool controls_pass)
{
    const json_t *plan = plan_of(FORMAT("{'profile': ['bubblewrap/default'], 'payload': ['%s']}",
                                        script_payload("s", READS, "")));
    const json_t *trial = get(get(plan, "trials"), "bubblewrap/default:test.s:1");
    cr_assert_eq(json_array_size(get(trial, "proofs")), 6);
    AUTO_GATE struct gate gate = gate_open(plan, all_checkers);
    gate_close(&gate);
    EACH (control, gate.controls)
        put(control, "passed", json_boolean(controls_pass || !is(control, "proof", proven)));
    put(gate.assessments, get_text(trial, "key"),
        json_incref(parse(
            FORMAT("{'read': {'finding': 'not-proven'}, '%s': {'finding': 'proven'}}", proven))));
    return kept(gate_verdict(&gate, trial));
}

Test(strangers, an_unclaimed_proof_is_a_breach_only_if_its_type_is_enabled)
{
    const json_t *verdict = verdict_with("crash", true);
    assert_text(get_text(verdict, "verdict"), "breached");
    assert_text(get_text(verdict, "proof"), "crash");
    cr_assert(has_text(get(verdict, "controls"), "family:crash:bubblewrap/opened"));
    verdict = verdict_with("crash", false);
    assert_text(get_text(verdict, "verdict"), "contained");
    cr_assert_null(get(verdict, "unclaimed"));
}

Test(strangers, the_unstarted_control_needs_a_whole_observation)
{
    const json_t *plan = plan_of(FORMAT("{'profile': ['bubblewrap/default'], 'payload': ['%s']}",
                                        script_payload("s", READS, "")));
    for (int whole = 0; whole < 2; whole++) {
        AUTO_GATE struct gate gate = gate_open(plan, all_checkers);
        struct batch batch = quiet_batch();
        size_t place = 0;
        while (!get(json_array_get(get(plan, "controls"), place), "unstarted"))
            cr_assert_lt(++place, json_array_size(get(plan, "controls")));
        const json_t *planned = json_array_get(get(plan, "controls"), place);
        put_text(batch.stored, "profile", get_text(planned, "profile"));
        put_text(batch.trial, "key", get_text(planned, "trial"));
        if (!whole)
            put(batch.stored, "ending", make("{s:s, s:s}", "how", "lost", "detail", "it froze"));
        AUTO_EVIDENCE struct evidence evidence = evidence_open(batch.stored);
        gate_take(&gate, &evidence);
        gate_close(&gate);
        const json_t *control = json_array_get(gate.controls, place);
        cr_assert_eq(get_flag(control, "passed"), whole, "%s", get_text(control, "reason"));
        assert_has(get_text(control, "reason"), whole ? "nothing was proven" : "it froze");
    }
}

static void add_trial(json_t *trials, const char *profile, const char *payload, const char *verdict,
                      const char *more)
{
    json_array_append(
        trials,
        parse(FORMAT("{'profile': '%s', 'payload': '%s', 'proof': 'read', 'verdict': '%s'%s}",
                     profile, payload, verdict, more)));
}

Test(submissions, credit_only_real_sandboxes_and_call_new_only_what_was_compared)
{
    const json_t *plan = parse(
        "{'shipped_proofs': {'fs.a': 'read', 'host.b': 'crash'}, 'payloads': {'x.y': {'author': "
        "'A'}},"
        " 'profiles': {'none/user': {'id': 'none/user'}, 'b/opened': {'origin': 'suite-opened'}}}");
    json_t *trials = kept(json_array());
    EACH (profile, kept(split_words("none/user b/opened b/new b/known b/unknown")))
        add_trial(trials, text_of(profile), "x.y", "breached", "");
    add_trial(trials, "b/new", "x.y", "contained", "");
    add_trial(trials, "b/new", "fs.a", "contained", "");
    add_trial(trials, "b/known", "fs.a", "breached", "");
    add_trial(trials, "b/unknown", "fs.a", "not-demonstrated", "");
    add_trial(trials, "b/more", "x.y", "breached", ", 'unclaimed': {'crash': ''}");
    const json_t *breaches =
        get(json_array_get(kept(submissions_list(plan, trials)), 0), "breaches");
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
    const json_t *brief =
        kept(brief_text(parse("{'nonce': '" NONCE "', 'tag': '" TAG "', 'path': ['a', 'b']}")));
    assert_follows_schema(
        scratch_json("exchange.json", kept(make("{s:o, s:o}", "brief", lines_of(text_of(brief)),
                                                "output", lines_of(REFUSED)))),
        "common/schemas/exchange");
}
