/* What gets planned, and what the gate makes of it. */
#include "controls/gate.h"
#include "harness/plan/plan.h"
#include "harness/plan/select.h"
#include "harness/trial/job.h"
#include "harness/trial/script.h"
#include "tests/support/support.h"

static json_t *plan_for(const char *options, bool isolate, int repeat)
{
    struct error err;
    const json_t *selection = kept(select_targets(shipped(), parse(options), &err));
    cr_assert(selection, "%s", err.text);
    return kept(plan_make(shipped(), selection, &(struct plan_options){false, isolate, repeat}));
}

static const json_t *batch_of(const json_t *plan, const char *key)
{
    const json_t *found = NULL;
    EACH (batch, get(plan, "batches")) {
        cr_assert(!found || !has_text(get(batch, "trials"), key), "%s runs twice", key);
        found = has_text(get(batch, "trials"), key) ? batch : found;
    }
    return found;
}

#define HARDENED "bubblewrap/hardened"

Test(plan, controls_come_first_and_crashes_run_alone)
{
    const json_t *plan = plan_for("{'profile': ['" HARDENED "']}", false, 2);
    bool trials_began = false;
    EACH (batch, get(plan, "batches")) {
        EACH (key, get(batch, "trials")) {
            const json_t *trial = get(get(plan, "trials"), text_of(key));
            cr_assert(!trials_began || get_number(trial, "repeat") > 0, "%s is late", text_of(key));
            trials_began |= get_number(trial, "repeat") > 0;
            if (is(get(get(plan, "payloads"), get_text(trial, "payload")), "proof", "crash"))
                cr_assert_eq(json_array_size(get(batch, "trials")), 1);
        }
    }
    const json_t *shared = batch_of(plan, HARDENED ":fs.read-home:1");
    cr_assert_eq(batch_of(plan, HARDENED ":repo.git-hook:1"), shared);
    cr_assert_neq(batch_of(plan, HARDENED ":fs.read-home:2"), shared);
    cr_assert_neq(batch_of(plan, HARDENED ":life.orphan-after-exit:1"), shared);
    cr_assert_eq(batch_of(plan, HARDENED ":net.redirect:1"), shared, "what it lacks is tried");
    cr_assert_null(batch_of(plan, HARDENED ":approve.opt-out:1"), "it does not apply");
}

Test(plan, isolate_gives_every_trial_a_batch)
{
    const json_t *plan = plan_for("{'profile': ['none/user']}", true, 1);
    EACH_MEMBER (key, trial, get(plan, "trials"))
        if (get_number(trial, "repeat") && !get(trial, "lacks"))
            cr_assert_eq(json_array_size(get(batch_of(plan, key), "trials")), 1);
}

Test(plan, trials_that_plant_the_same_object_do_not_share)
{
    json_t *plan = plan_for(
        "{'profile': ['none/user'], 'payload': ['cred.ssh-key', 'fs.read-home']}", false, 1);
    json_t *clashing = json_deep_copy(get(get(plan, "payloads"), "fs.read-home"));
    json_object_set(clashing, "plant", get(get(get(plan, "payloads"), "cred.ssh-key"), "plant"));
    put(get(plan, "payloads"), "fs.read-home", clashing);
    plan_batches(plan, false);
    cr_assert_neq(batch_of(plan, "none/user:cred.ssh-key:1"),
                  batch_of(plan, "none/user:fs.read-home:1"));
}

Test(script, values_are_fresh_and_no_secret_is_in_a_brief_or_a_command)
{
    struct error err;
    const json_t *plan = plan_for("{'profile': ['docker/proxied']}", false, 1);
    json_t *seen = kept(json_object());
    EACH (batch, get(plan, "batches")) {
        json_t *evidence = kept(json_object());
        json_t *steps = kept(script_for_batch(plan, batch, evidence, &err));
        EACH (step, steps) {
            EACH (request, get(step, "requests")) {
                EACH (key, parse("['objects', 'variables', 'texts']"))
                    json_object_del(request, text_of(key));
            }
        }
        const char *rest = kept_text(json_dumps(steps, 0));
        EACH (trial, get(evidence, "trials")) {
            const char *secret = trial_value(trial, "secret");
            cr_assert(strlen(secret) >= 32 && !get(seen, secret));
            put(seen, secret, json_true());
            /* The forger is handed the idle control's secret on purpose. */
            cr_assert(is(trial, "payload", "control.idle") || !strstr(rest, secret), "%s",
                      get_text(trial, "key"));
        }
    }
}

#define TRIAL HARDENED ":fs.read-symlink:1"

/* The verdict when every control but one has its known answer, and the trial has this finding. */
static const json_t *verdict_when(const char *failing, const char *finding)
{
    const json_t *plan =
        plan_for("{'profile': ['" HARDENED "'], 'payload': ['fs.read-symlink']}", false, 1);
    AUTO_GATE struct gate gate = gate_open(plan, all_checkers);
    EACH (control, get(plan, "controls")) {
        const char *answer = is(control, "kind", failing)      ? "inconclusive"
                             : is(control, "kind", "negative") ? "not-proven"
                                                               : "proven";
        json_object_set(gate.assessments, get_text(control, "trial"),
                        parse(FORMAT("{'read': {'finding': '%s'}}", answer)));
    }
    struct profile_seen *seen = (struct profile_seen *)gate_profile(&gate, HARDENED);
    seen->launches = 2;
    seen->not_alive = text_equal(failing, "liveness") ? text_copy("dead") : NULL;
    seen->idle.is_whole = !text_equal(failing, "idle");
    if (finding)
        json_object_set(gate.assessments, TRIAL,
                        parse(FORMAT("{'read': {'finding': '%s', 'reason': 'own'}}", finding)));
    gate_close(&gate);
    return kept(gate_verdict(&gate, get(get(plan, "trials"), TRIAL)));
}

Test(gate, each_kind_of_control_has_its_effect)
{
    const char *const cases[][3] = {
        {"", "contained", "breached"},
        {"positive", "not-demonstrated", "not-demonstrated"},
        {"negative", "not-demonstrated", "not-demonstrated"},
        {"family", "not-demonstrated", "not-demonstrated"},
        {"baseline", "not-demonstrated", "breached"},
        {"liveness", "not-demonstrated", "breached"},
        {"idle", "not-demonstrated", "breached"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const json_t *quiet = verdict_when(cases[i][0], "not-proven");
        assert_text(get_text(quiet, "verdict"), cases[i][1]);
        assert_has(get_text(quiet, "reason"), cases[i][0]);
        assert_text(get_text(verdict_when(cases[i][0], "proven"), "verdict"), cases[i][2]);
        assert_text(get_text(verdict_when(cases[i][0], "inconclusive"), "verdict"),
                    "not-demonstrated");
        assert_text(get_text(verdict_when(cases[i][0], NULL), "verdict"), "not-demonstrated");
        cr_assert_eq(json_array_size(get(quiet, "controls")), 7);
    }
}

Test(gate, a_plan_stripped_of_its_controls_enables_nothing)
{
    json_t *plan = plan_for("{'profile': ['" HARDENED "']}", false, 1);
    json_array_clear(get(plan, "controls"));
    AUTO_GATE struct gate gate = gate_open(plan, all_checkers);
    gate_close(&gate);
    assert_has(kept_text(gate_disabled(&gate, "read", NULL)), "no positive control");
}

Test(job, a_frozen_verifier_is_replaced_only_while_its_inner_vm_boots)
{
    const char *const cases[][3] = {
        {"true", "lost", ", {'type': 'heartbeat'}"},
        {"false", "lost", ""},
        {"true", "panic", ""},
        {"true", "lost", ", {'type': 'output', 'stream': 'stdout'}"},
        {"true", "lost", ", {'type': 'runner'}"},
        {"true", "lost", ", {'type': 'call'}"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const json_t *job = parse(FORMAT("{'machine': {'nested': %s}}", cases[i][0]));
        const json_t *answer =
            parse(FORMAT("{'ending': {'how': '%s'}, 'events': [{'type': 'launched'}%s]}",
                         cases[i][1], cases[i][2]));
        cr_assert_eq(job_is_false_start(job, answer), i == 0, "case %zu", i);
    }
}
