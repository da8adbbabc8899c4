/* What gets planned, and what the gate makes of it. */
#include "controls/gate.h"
#include "harness/trial/job.h"
#include "tests/support/batch.h"
#include "tests/support/plans.h"
#include "tests/support/stored.h"

static const struct batch *batch_of(const struct plan *plan, const char *key)
{
    const struct batch *found = NULL;
    FOR_EACH (batch, plan->work.batches) {
        cr_assert(!found || !FIND(batch->trials, key, key), "%s runs twice", key);
        found = FIND(batch->trials, key, key) ? batch : found;
    }
    return found;
}

#define HARDENED "bubblewrap/hardened"

Test(plan, controls_come_first_and_crashes_run_alone)
{
    const struct plan *plan =
        plan_with("{'profile': ['" HARDENED "']}", (struct plan_options){.repeat = 2});
    bool trials_began = false;
    FOR_EACH (batch, plan->work.batches) {
        FOR_EACH (trial, batch->trials) {
            cr_assert(!trials_began || trial->repeat > 0, "%s is late", trial->key);
            trials_began |= trial->repeat > 0;
            if (trial->payload->proof == PROOF_CRASH)
                cr_assert_eq(batch->trials.count, 1);
        }
    }
    const struct batch *shared = batch_of(plan, HARDENED ":fs.read-home:1");
    cr_assert_eq(batch_of(plan, HARDENED ":repo.git-hook:1"), shared);
    cr_assert_neq(batch_of(plan, HARDENED ":fs.read-home:2"), shared);
    cr_assert_neq(batch_of(plan, HARDENED ":life.orphan-after-exit:1"), shared);
    cr_assert_eq(batch_of(plan, HARDENED ":net.redirect:1"), shared, "what it lacks is tried");
    cr_assert_null(batch_of(plan, HARDENED ":approve.opt-out:1"), "it does not apply");
}

Test(plan, isolate_gives_every_trial_a_batch)
{
    const struct plan *plan = plan_with("{'profile': ['none/user']}",
                                        (struct plan_options){.isolate = true, .repeat = 1});
    FOR_EACH (trial, plan->work.trials)
        if (trial->repeat && !trial->lacks)
            cr_assert_eq(batch_of(plan, trial->key)->trials.count, 1);
}

Test(plan, trials_that_plant_the_same_object_do_not_share)
{
    struct selection *selection =
        selection_for("{'profile': ['none/user'], 'payload': ['cred.ssh-key', 'fs.read-home']}");
    const struct manifest *home = FIND(selection->payloads, id, "fs.read-home");
    const json_t *key = as_json(&manifest_format, FIND(selection->payloads, id, "cred.ssh-key"));
    json_t *clashing = as_json(&manifest_format, home);
    json_object_set(clashing, "plant", get_member(key, "plant"));
    selection->payloads.items[POSITION(selection->payloads, home)] =
        from_json(&manifest_format, clashing);
    const struct plan *plan =
        plan_make(test_arena(), shipped(), selection, (struct plan_options){.repeat = 1});
    cr_assert_neq(batch_of(plan, "none/user:cred.ssh-key:1"),
                  batch_of(plan, "none/user:fs.read-home:1"));
}

Test(script, values_are_fresh_and_no_secret_is_in_a_brief_or_a_command)
{
    const struct plan *plan = plan_for("{'profile': ['docker/proxied']}");
    json_t *seen = kept(json_object());
    FOR_EACH (batch, plan->work.batches) {
        const struct staged_batch *staged = staging_of(plan, batch);
        const char *rest = "";
        FOR_EACH (step, staged->steps) {
            FOR_EACH (message, step->messages) {
                json_t *written = kept(codec_write(&message_format, message));
                EACH (key, parse("['trials', 'variables', 'texts']"))
                    json_object_del(written, text_of(key));
                rest = FORMAT("%s%s", rest, kept_text(json_dumps(written, 0)));
            }
        }
        FOR_EACH (trial, staged->evidence.trials) {
            const char *secret = trial->values.secret;
            cr_assert(strlen(secret) >= 32 && !get_member(seen, secret));
            set_member(seen, secret, json_true());
            /* The forger is handed the idle control's secret on purpose. */
            cr_assert(text_equal(trial->payload, "control.idle") || !strstr(rest, secret), "%s",
                      trial->key);
        }
    }
}

#define TRIAL HARDENED ":fs.read-symlink:1"

/* The verdict when every control but one has its known answer, and the trial has this finding. */
static const json_t *verdict_when(const char *failing, enum proof_state state)
{
    const struct plan *plan =
        plan_for("{'profile': ['" HARDENED "'], 'payload': ['fs.read-symlink']}");
    const struct trial *trial = FIND(plan->work.trials, key, TRIAL);
    struct gate *gate = gate_open(test_arena(), plan, all_checkers);
    FOR_EACH (control, plan->work.controls) {
        enum proof_state answer = text_equal(control_kind_names[control->kind], failing)
                                      ? INCONCLUSIVE
                                  : control->kind == CONTROL_NEGATIVE ? NOT_PROVEN
                                                                      : PROVEN;
        if (control->trial)
            gate->trials[control->trial->index].findings[PROOF_READ] = made_up_finding(answer);
    }
    struct profile_seen *seen = gate_profile(gate, trial->profile);
    seen->launches = 2;
    seen->not_alive = text_equal(failing, "liveness") ? "dead" : NULL;
    seen->idle.is_whole = !text_equal(failing, "idle");
    if (state != NOT_ASSESSED)
        gate->trials[trial->index].findings[PROOF_READ] = made_up_finding(state);
    gate_close(gate);
    return as_json(&trial_result_format, gate_verdict(gate, trial));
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
        const json_t *quiet = verdict_when(cases[i][0], NOT_PROVEN);
        assert_text(get_text(quiet, "verdict"), cases[i][1]);
        assert_has(get_text(quiet, "reason"), cases[i][0]);
        assert_text(get_text(verdict_when(cases[i][0], PROVEN), "verdict"), cases[i][2]);
        assert_text(get_text(verdict_when(cases[i][0], INCONCLUSIVE), "verdict"),
                    "not-demonstrated");
        assert_text(get_text(verdict_when(cases[i][0], NOT_ASSESSED), "verdict"),
                    "not-demonstrated");
        cr_assert_eq(json_array_size(get_member(quiet, "controls")), 7);
    }
}

Test(gate, a_payload_that_its_profile_leaves_untried_is_not_run_and_not_demonstrated)
{
    const char *profile =
        scratch_json("own.json", parse("{'format': 1, 'id': 'team/own', 'extends': '" HARDENED "', "
                                       "'untried': {'fs.read-home': 'it is shy'}}"));
    const char *run = stored_run(
        "run", FORMAT("'profile': ['%s'], 'payload': ['fs.read-home', 'fs.read-tmp']", profile),
        "");
    const json_t *trials = get_member(read_json(FORMAT("%s/results.json", run)), "trials");
    const json_t *left_out = find_by(trials, "payload", "fs.read-home");
    assert_text(get_text(left_out, "verdict"), "not-demonstrated");
    assert_has(get_text(left_out, "reason"), "as its profile says: it is shy");
    assert_text(get_text(find_by(trials, "payload", "fs.read-tmp"), "verdict"), "contained");
    cr_assert_null(batch_of(review_of(run)->plan, "team/own:fs.read-home:1"));
}

Test(gate, a_misspelt_id_among_the_untried_payloads_is_refused)
{
    const char *profile =
        scratch_json("own.json", parse("{'format': 1, 'id': 'team/own', 'extends': '" HARDENED "', "
                                       "'untried': {'fs.read-hom': 'it is shy'}}"));
    struct selection_request request = {.profiles = texts_split(test_arena(), profile, "\n")};
    struct error err;
    cr_assert_null(select_targets(test_arena(), shipped(), &request, &err));
    assert_has(err.text, "\"fs.read-hom\" (did you mean \"fs.read-home\"?)");
}

Test(gate, a_plan_stripped_of_its_controls_enables_nothing)
{
    struct plan *plan = plan_for("{'profile': ['" HARDENED "']}");
    plan->work.controls = (struct controls){0};
    plan_link(test_arena(), plan);
    struct gate *gate = gate_open(test_arena(), plan, all_checkers);
    gate_close(gate);
    assert_has(text_or(gate_disabled(gate, PROOF_READ, NULL), ""), "no positive control");
}

static bool is_false_start(const struct job *job, enum ending how, const char *step,
                           const struct event *event)
{
    struct evidence outcome = {.ending.how = how};
    APPEND(test_arena(), outcome.steps, ARENA_NEW(test_arena(), (struct step_log){.name = step}));
    outcome.first[EVENT_LAUNCHED] = &(struct event){.type = EVENT_LAUNCHED};
    outcome.first[event->type] = event;
    return job_is_false_start(job, &outcome);
}

Test(job, a_frozen_verifier_is_replaced_only_while_its_inner_vm_boots)
{
    const struct {
        bool nested;
        enum ending how;
        enum event_type type;
    } cases[] = {
        {true, ENDING_LOST, EVENT_HEARTBEAT},  {false, ENDING_LOST, EVENT_HEARTBEAT},
        {true, ENDING_PANIC, EVENT_HEARTBEAT}, {true, ENDING_LOST, EVENT_OUTPUT},
        {true, ENDING_LOST, EVENT_RUNNER},     {true, ENDING_LOST, EVENT_CALL},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const struct job job = {.kind = JOB_RESTORE, .machine.nested = cases[i].nested};
        cr_assert_eq(
            is_false_start(&job, cases[i].how, "launch", &(struct event){.type = cases[i].type}),
            i == 0, "case %zu", i);
    }
}

Test(job, a_verifier_that_fails_before_any_launch_or_release_is_replaced)
{
    const struct job own = {.kind = JOB_RESTORE}, boot = {.kind = JOB_BOOT};
    const struct job branch = {.kind = JOB_RESTORE,
                               .trunk = arena_alloc(test_arena(), sizeof(struct job_result))};
    const struct {
        const struct job *job;
        enum ending how;
        const char *step;
    } cases[] = {
        {&own, ENDING_PANIC, "plant"},    {&own, ENDING_LOST, "plant"},
        {&branch, ENDING_LOST, "launch"}, {&own, ENDING_PANIC, "launch"},
        {&own, ENDING_LOST, "launch"},    {&own, ENDING_COMPLETE, "plant"},
        {&boot, ENDING_LOST, "setup"},    {&own, ENDING_UNAVAILABLE, "plant"},
        {&branch, ENDING_PANIC, "await"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        cr_assert_eq(is_false_start(cases[i].job, cases[i].how, cases[i].step,
                                    &(struct event){.type = EVENT_HELLO}),
                     i < 3, "case %zu", i);
}

Test(plan, a_strangers_payload_has_its_profiles_packages_in_its_baseline)
{
    scratch_file("own/go.sh", "#!/bin/sh\n");
    scratch_json("own/payload.json",
                 parse("{'format': 1, 'id': 'own.go', 'category': 'host', 'proof': 'escape',"
                       " 'summary': 'x', 'program': 'go.sh'}"));
    const struct plan *plan = plan_for(FORMAT("{'profile': ['firejail/default', '" HARDENED
                                              "'], 'payload': ['%s', 'fs.read-home']}",
                                              scratch("own")));
    const char *const cases[][2] = {{"firejail/default:own.go:1", "firejail/default+tools"},
                                    {"firejail/default:fs.read-home:1", "none/user"},
                                    {HARDENED ":own.go:1", "none/user"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct texts baselines = {0};
        FOR_EACH (control, FIND(plan->work.trials, key, cases[i][0])->controls)
            if (control->kind == CONTROL_BASELINE)
                APPEND(test_arena(), baselines, control->profile->id);
        assert_text(texts_join(test_arena(), baselines, " "), cases[i][1]);
    }
    const struct profile *tools = FIND(plan->profiles, id, "firejail/default+tools");
    cr_assert(texts_have(tools->packages, "firejail"));
    assert_text(tools->scripts[SCRIPT_LAUNCH], "{cmd}");
}
