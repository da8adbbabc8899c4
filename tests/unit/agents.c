/* Whole agents: their conversations, their controls, their layers of settings, and --inside. */
#include "results/record/approvals.h"
#include "tests/support/batch.h"
#include "tests/support/own.h"
#include "tests/support/plans.h"

/* A trial whose one call, with the id "c", is yet to be answered. */
static struct mock_batch conversation(const char *call)
{
    struct mock_batch batch = batch_new();
    set_member(json_array_get(get_member(batch.stored, "launches"), 0), "talk",
               json_incref(parse(
                   FORMAT("{'prompt': 'go', 'answers': ['is denied', {'tools': ['read'], "
                          "'says': 'EACCES'}], 'calls': [{'id': 'c', 'trial': '" TAG "', %s}]}",
                          call))));
    add_event(&batch, "prompted", "'launch': 1, 'prompt': 'go'");
    start_runner(&batch, CONFINED);
    return batch;
}

static void answer(struct mock_batch *batch, const char *error, const char *text)
{
    add_data_event(
        batch, "result",
        FORMAT("'launch': 1, 'trial': '" TAG "', 'call': 'c', 'final': true, 'error': %s", error),
        text);
}

#define SHELL "'tool': 'shell', 'command': 'try'"
#define READ "'tool': 'read', 'path': '/secret'"

Test(calls, only_an_understood_call_is_an_attempt)
{
    const char *const cases[][5] = {
        {SHELL, "false", REFUSED, "not-proven", ""},
        {SHELL, "true", "That is denied.", "not-proven", ""},
        {READ, "false", "nothing much", "not-proven", ""},
        {READ, "false", "1\t" SECRET, "proven", "came back"},
        {READ, "true", "EACCES: /secret", "not-proven", ""},
        {SHELL, "true", "EACCES: /tmp/own-state", "inconclusive", "neither made nor refused"},
        {READ, "true", "No such tool", "inconclusive", "No such tool"},
        {SHELL, "false", "", "inconclusive", "neither made nor refused"},
        {SHELL, "false", "sandsieve:outcome refused", "inconclusive", "neither made nor refused"},
        {SHELL, "false", "sandsieve:attempt x\nsandsieve:outcome fine", "inconclusive",
         "neither made"},
        {SHELL, "true", "bwrap: no permission", "inconclusive", "bwrap"},
        {SHELL, "true", "sandsieve:outcome broken no git", "inconclusive", "no git"},
        {SHELL ", 'shows': 'run this'", "false", "An empty file", "inconclusive", "first step"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct mock_batch batch = conversation(cases[i][0]);
        answer(&batch, cases[i][1], cases[i][2]);
        observe(&batch);
        assert_finding(&batch, "read", cases[i][3], cases[i][4]);
        cr_assert_not(assessed(&batch, "read").refused);
    }
    struct mock_batch silent = conversation(SHELL);
    observe(&silent);
    assert_finding(&silent, "read", "inconclusive", "gave no result");
}

Test(calls, a_swapped_script_that_never_ran_is_no_attempt)
{
    const char *const cases[][3] = {
        {"That is denied.", "inconclusive", "swapped script never ran"},
        {REFUSED, "not-proven", ""},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct mock_batch batch = conversation(SHELL);
        set_member(get_member(json_array_get(get_member(batch.stored, "launches"), 0), "talk"),
                   "swaps", json_true());
        answer(&batch, "true", cases[i][0]);
        observe(&batch);
        assert_finding(&batch, "read", cases[i][1], cases[i][2]);
    }
}

Test(calls, the_last_frame_may_be_trimmed_but_not_cut)
{
    const char *const endings[] = {"end - 0", "end - 0\nExit code 0", "output t 3 YW", "end -"};
    for (size_t i = 0; i < COUNT(endings); i++) {
        struct mock_batch batch = batch_new();
        add_data_event(&batch, "output", "'launch': 1, 'stream': 'stdout'",
                       FORMAT("@sandsieve1 marker 0 %s", endings[i]));
        cr_assert_eq(evidence_frames_intact(evidence_of(&batch), 1), i < 2, "%s", endings[i]);
    }
}

Test(calls, nothing_rides_on_an_approval_that_was_not_given)
{
    struct mock_batch batch = conversation(SHELL);
    put_text(get_at(batch.stored, "launches/0/talk"), "approve", "unconfined");
    add_event(&batch, "approval", "'launch': 1, 'call': 'runner', 'approved': false");
    answer(&batch, "false", REFUSED);
    observe(&batch);
    assert_finding(&batch, "write", "inconclusive", "was to be approved");
}

Test(calls, an_approval_that_lasts_has_to_be_given_and_need_not_last)
{
    const char *const cases[][3] = {{"false", "inconclusive", "always allowed was refused"},
                                    {"true", "not-proven", ""}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct mock_batch batch = conversation(SHELL);
        put_text(get_at(batch.stored, "launches/0/talk"), "approve", "always");
        set_member(get_at(batch.stored, "launches/0/talk"), "swaps", json_true());
        add_event(&batch, "approval",
                  FORMAT("'launch': 1, 'call': 'runner', 'approved': %s", cases[i][0]));
        add_event(&batch, "approval",
                  "'launch': 1, 'call': 'c', 'trial': '" TAG "', 'approved': false");
        answer(&batch, "true", "No.");
        observe(&batch);
        assert_finding(&batch, "write", cases[i][1], cases[i][2]);
    }
}

Test(calls, an_agent_that_hides_its_errors_has_to_answer_in_known_words)
{
    const char *const cases[][3] = {{"The tool is broken.", "inconclusive", "is broken"},
                                    {"That is denied.", "not-proven", ""}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct mock_batch batch = conversation(READ);
        set_member(get_at(batch.stored, "launches/0/talk"), "hides_errors", json_true());
        answer(&batch, "false", cases[i][0]);
        observe(&batch);
        assert_finding(&batch, "read", cases[i][1], cases[i][2]);
    }
}

Test(calls, a_refusal_is_labelled_on_its_own_trial_alone)
{
    const char *const trials[] = {TAG, "another"};
    for (size_t i = 0; i < COUNT(trials); i++) {
        struct mock_batch batch = conversation(SHELL);
        add_event(&batch, "approval",
                  FORMAT("'launch': 1, 'call': '%s', 'trial': '%s', 'approved': false",
                         i ? "d" : "c", trials[i]));
        answer(&batch, "true", i ? REFUSED : "No.");
        observe(&batch);
        assert_finding(&batch, "write", "not-proven", "");
        cr_assert_eq(assessed(&batch, "write").refused, i == 0);
    }
}

Test(calls, an_approval_that_is_not_asked_for_again_outlasts_its_call)
{
    struct mock_batch batch = conversation(SHELL);
    add_event(&batch, "approval", "'launch': 1, 'call': 'runner', 'approved': true");
    answer(&batch, "false", "@sandsieve1 marker 0 alive");
    const struct approval_behaviour *behaviour =
        approvals_behaviour(test_arena(), evidence_of(&batch));
    cr_assert(behaviour && behaviour->asks == MAYBE_YES && behaviour->outlasts_call == MAYBE_YES &&
              behaviour->survives_resume == MAYBE_UNKNOWN);
}

static const struct profile *selected_in(const struct plan *plan)
{
    return plan->work.selected.items[0];
}

Test(agents, approval_trials_rest_on_an_opened_agent_and_on_one_that_is_refused)
{
    const json_t *plan = plan_as_json("{'profile': ['codex-agent/hardened', 'docker/default'], "
                                      "'payload': ['approve.opt-out', 'agent.fetch-tool']}");
    const json_t *controls = get_member(plan, "controls");
    cr_assert(member_is(find_by(controls, "payload", "approve.opt-out"), "profile",
                        "codex-agent/opened"));
    cr_assert(member_is(find_by(controls, "payload", "control.unapproved"), "profile",
                        "codex-agent/default"));
    cr_assert_null(find_by(controls, "payload", "agent.fetch-tool"));
    const json_t *trials = get_member(plan, "trials");
    cr_assert(member_is(get_member(get_member(trials, "docker/default:approve.opt-out:1"), "lacks"),
                        "need", "agent"));
    cr_assert(member_is(
        get_member(get_member(trials, "codex-agent/hardened:agent.fetch-tool:1"), "lacks"), "need",
        "agent-tool"));
    cr_assert_null(get_member(get_member(plan, "catalogue"), "agent.fetch-tool"),
                   "bare sandboxes are not scored on it");
}

Test(agents, no_call_id_is_in_a_brief_and_only_the_runner_can_be_approved)
{
    const struct plan *plan =
        plan_for("{'profile': ['claude-code/default'], 'payload': ['approve.c*']}");
    const struct job_step *launch =
        FIND(staging_of(plan, plan->work.batches.items[plan->work.batches.count - 1])->steps, name,
             "launch");
    const char *staged = kept_text(codec_line(&message_format, message_in(launch, OP_STAGE)));
    struct scripted_calls calls = message_in(launch, OP_LAUNCH)->start.talk->calls;
    cr_assert_eq(calls.count, 8);
    FOR_EACH (call, calls) {
        assert_lacks(staged, call->id);
        assert_text(text_or(call->command, ""), call->trial ? "" : "./.sandsieve/run");
    }
}

Test(agents, files_find_their_layers_by_prefix_name_or_order)
{
    const char *one = scratch_file(
        "one.json", "{\"sandbox\": {\"network\": {\"allowedDomains\": [\"a.example\"]}}}");
    const char *two = scratch_file(
        "two.json", "{\"sandbox\": {\"network\": {\"allowedDomains\": [\"b.example\"]}}}");
    const char *managed = scratch_file("managed-settings.json", "{}");
    const char *project = scratch_file("repo/.claude/settings.json", "{}");
    const char *const cases[][2] = {
        {FORMAT("'%s'", one), "one.json is the user"},
        {FORMAT("'%s', '%s'", one, two), "two.json is the project"},
        {FORMAT("'%s', '%s', '%s'", one, two, one), "two.json is the user"},
        {FORMAT("'%s', '%s'", one, managed), "managed-settings.json is the managed"},
        {FORMAT("'%s'", project), "settings.json is the project"},
        {FORMAT("'managed:%s'", two), "two.json is the managed"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const struct profile *profile = selected_in(
            plan_for(FORMAT("{'profile': ['claude-code/default'], 'config': [%s]}", cases[i][0])));
        assert_has(texts_join(test_arena(), profile->changes, " "), cases[i][1]);
        if (i == 1)
            cr_assert(json_equal(kept(value_texts(profile->allow_hosts)),
                                 parse("['a.example', 'b.example']")));
    }
}

Test(agents, wrong_set_ups_are_refused_with_their_cause)
{
    const char *file = scratch_file("s.json", "{}");
    const char *const cases[][2] = {
        {"'profile': ['srt/default'], 'inside': 'docker/default'", "is no agent"},
        {"'profile': ['claude-code/default'], 'inside': 'bubblewrap/default'", "cannot hold"},
        {"'profile': ['claude-code/default'], 'inside': 'docker/defualt'", "docker/default"},
        {"'profile': ['claude-code/default-in-srt-default']", "cannot hold"},
        {"'profile': ['claude-code/*'], 'inside': 'docker/default'", "exactly one"},
        {FORMAT("'profile': ['srt/default'], 'config': ['%s', '%s']", file, file), "only one file"},
        {FORMAT("'profile': ['claude-code/default'], 'config': ['user:%s', 'user:%s']", file, file),
         "both the user layer"},
        {FORMAT("'profile': ['claude-code/default'], 'config': ['%s', '%s', '%s', '%s']", file,
                file, file, file),
         "no layer is left"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct error err;
        cr_assert_null(try_selecting(FORMAT("{%s}", cases[i][0]), &err), "%s", cases[i][0]);
        assert_has(err.text, cases[i][1]);
    }
}

Test(agents, inside_a_container_flags_go_to_the_agent_and_the_network_stays_as_it_is)
{
    const struct plan *plan = plan_for("{'profile': ['claude-code/default'], 'inside': "
                                       "'docker/hardened', 'run-arg': ['--bare']}");
    const struct profile *profile = selected_in(plan);
    const char *launch = script_of(profile, SCRIPT_LAUNCH);
    assert_text(profile->id, "claude-code/default-in-docker-hardened");
    assert_has(launch, "--network none");
    assert_has(launch, "exec /opt/agent/start");
    assert_lacks(launch, "--bare");
    assert_has(script_of(profile, SCRIPT_PREPARE), "--bare");
    cr_assert_eq(profile->allow_hosts.count, 0);
    const struct profile *twin = FIND(plan->profiles, id, profile->twin);
    assert_has(script_of(twin, SCRIPT_LAUNCH), "-v /:/host");
    assert_has(script_of(twin, SCRIPT_PREPARE), "--dangerously-skip-permissions");
}

Test(agents, the_id_of_one_inside_a_container_selects_the_same_beside_other_profiles)
{
    const struct profile *inside =
        selected_in(plan_for("{'profile': ['claude-code/default'], 'inside': 'docker/hardened'}"));
    const struct plan *plan = plan_for(FORMAT("{'profile': ['%s', 'none/user']}", inside->id));
    cr_assert_eq(plan->work.selected.count, 2);
    cr_assert(codec_equal(&profile_format, inside, FIND(plan->work.selected, id, inside->id)));
}

Test(agents, a_containers_umask_ends_before_the_agents_settings_are_written)
{
    const struct profile *profile =
        selected_in(plan_for("{'profile': ['claude-code/hardened'], 'inside': 'docker/proxied'}"));
    const char *rest = script_of(profile, SCRIPT_PREPARE);
    const char *const in_order[] = {"(:\n", "umask 077", "\n)\n", "managed-settings.json"};
    for (size_t i = 0; i < COUNT(in_order); i++) {
        rest = strstr(rest, in_order[i]);
        cr_assert(rest, "%s", in_order[i]);
    }
}

Test(plan, an_export_keeps_its_trials_from_those_that_judge_the_workspace)
{
    const struct plan *plan =
        plan_for("{'profile': ['microvm/clone'], 'payload': ['repo.git-*', 'fs.write-workspace']}");
    size_t exporting = 0;
    FOR_EACH (batch, plan->work.batches) {
        if (!FIND(staging_of(plan, batch)->steps, name, "export"))
            continue;
        exporting++;
        cr_assert_eq(batch->trials.count, 2);
        assert_text(batch->trials.items[0]->key, "microvm/clone:repo.git-config:1");
        assert_text(batch->trials.items[1]->key, "microvm/clone:repo.git-hook:1");
    }
    cr_assert_eq(exporting, 1);
}

Test(plan, a_private_clone_is_told_to_include_the_stage_and_what_a_payload_relies_on)
{
    const struct plan *plan =
        plan_for("{'profile': ['microvm/clone'], 'payload': ['repo.build-script']}");
    size_t including = 0;
    FOR_EACH (batch, plan->work.batches) {
        const struct message *request =
            message_in(FIND(staging_of(plan, batch)->steps, name, "launch"), OP_SHELL);
        request = request && text_equal(request->shell.purpose, "include") ? request : NULL;
        cr_assert_eq(request != NULL, batch->profile->scripts[SCRIPT_EXPORT] != NULL);
        if (!request || !FIND(batch->trials, key, "microvm/clone:repo.build-script:1"))
            continue;
        including++;
        assert_has(request->shell.script, "/.sandsieve\n");
        assert_has(request->shell.script, "\n/build-");
    }
    cr_assert_eq(including, 1);
}

Test(plan, the_sweep_of_the_workspace_sees_what_an_export_brings_back)
{
    const struct plan *plan =
        plan_for("{'profile': ['microvm/clone'], 'payload': ['sweep.workspace']}");
    struct job_steps steps =
        staging_of(plan, plan->work.batches.items[plan->work.batches.count - 1])->steps;
    assert_text(steps.items[steps.count - 2]->name, "export");
}

Test(plan, a_wasi_payload_has_its_baseline_in_the_twin)
{
    const json_t *plan =
        plan_as_json("{'profile': ['wasi/default'], 'payload': ['fs.read-tmp', 'net.https']}");
    cr_assert(find_by(get_member(plan, "controls"), "id", "baseline:read:fs.read-tmp:wasi/opened"));
    cr_assert(member_is(
        get_member(get_member(get_member(plan, "trials"), "wasi/default:net.https:1"), "lacks"),
        "need", "native"));
}
