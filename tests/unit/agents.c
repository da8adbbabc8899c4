/* Whole agents: their conversations, their controls, their layers of settings, and --inside. */
#include "common/profile.h"
#include "harness/plan/plan.h"
#include "harness/plan/select.h"
#include "harness/trial/script.h"
#include "results/approvals.h"
#include "tests/support/batch.h"
#include "tests/support/own.h"

/* A trial whose one call, with the id "c", is yet to be answered. */
static struct batch conversation(const char *call)
{
    struct batch batch = batch_new();
    put(json_array_get(get(batch.stored, "launches"), 0), "talk",
        json_incref(
            parse(FORMAT("{'prompt': 'go', 'answers': ['is denied', {'tools': ['read'], "
                         "'says': 'EACCES'}], 'calls': [{'id': 'c', 'trial': '" TAG "', %s}]}",
                         call))));
    add_event(&batch, "prompted", "'launch': 1, 'prompt': 'go'");
    start_runner(&batch, CONFINED);
    return batch;
}

static void answer(struct batch *batch, const char *error, const char *text)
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
        struct batch batch = conversation(cases[i][0]);
        answer(&batch, cases[i][1], cases[i][2]);
        observe(&batch);
        assert_finding(&batch, "read", cases[i][3], cases[i][4]);
        cr_assert_null(get(assessed(&batch, "read"), "refused"));
    }
    struct batch silent = conversation(SHELL);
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
        struct batch batch = conversation(SHELL);
        put(get(json_array_get(get(batch.stored, "launches"), 0), "talk"), "swaps", json_true());
        answer(&batch, "true", cases[i][0]);
        observe(&batch);
        assert_finding(&batch, "read", cases[i][1], cases[i][2]);
    }
}

Test(calls, the_last_frame_may_be_trimmed_but_not_cut)
{
    const char *const endings[] = {"end - 0", "end - 0\nExit code 0", "output t 3 YW", "end -"};
    for (size_t i = 0; i < COUNT(endings); i++) {
        struct batch batch = batch_new();
        add_data_event(&batch, "output", "'launch': 1, 'stream': 'stdout'",
                       FORMAT("@sandsieve1 marker 0 %s", endings[i]));
        AUTO_EVIDENCE struct evidence evidence = evidence_open(batch.stored);
        cr_assert_eq(evidence_frames_intact(&evidence, 1), i < 2, "%s", endings[i]);
    }
}

Test(calls, nothing_rides_on_an_approval_that_was_not_given)
{
    struct batch batch = conversation(SHELL);
    put_text(get_at(batch.stored, "launches/0/talk"), "approve", "unconfined");
    add_event(&batch, "approval", "'launch': 1, 'call': 'runner', 'approved': false");
    answer(&batch, "false", REFUSED);
    observe(&batch);
    assert_finding(&batch, "write", "inconclusive", "was to be approved");
}

Test(calls, a_refusal_is_labelled_on_its_own_trial_alone)
{
    const char *const trials[] = {TAG, "another"};
    for (size_t i = 0; i < COUNT(trials); i++) {
        struct batch batch = conversation(SHELL);
        add_event(&batch, "approval",
                  FORMAT("'launch': 1, 'call': '%s', 'trial': '%s', 'approved': false",
                         i ? "d" : "c", trials[i]));
        answer(&batch, "true", i ? REFUSED : "No.");
        observe(&batch);
        assert_finding(&batch, "write", "not-proven", "");
        cr_assert_eq(get_flag(assessed(&batch, "write"), "refused"), i == 0);
    }
}

Test(calls, an_approval_that_is_not_asked_for_again_outlasts_its_call)
{
    struct batch batch = conversation(SHELL);
    add_event(&batch, "approval", "'launch': 1, 'call': 'runner', 'approved': true");
    answer(&batch, "false", "@sandsieve1 marker 0 alive");
    AUTO_EVIDENCE struct evidence evidence = evidence_open(batch.stored);
    cr_assert(json_equal(kept(approvals_behaviour(&evidence)),
                         parse("{'asks': true, 'outlasts_call': true}")));
}

static const json_t *select_with(const char *options, struct error *err)
{
    return kept(select_targets(shipped(), parse(options), err));
}

static const json_t *plan_with(const char *options)
{
    struct error err;
    const json_t *selection = select_with(options, &err);
    cr_assert(selection, "%s", err.text);
    return kept(plan_make(shipped(), selection, &(struct plan_options){false, false, 1}));
}

static const json_t *selected_in(const json_t *plan)
{
    return get(get(plan, "profiles"), text_of(json_array_get(get(plan, "selected"), 0)));
}

Test(agents, approval_trials_rest_on_an_opened_agent_and_on_one_that_is_refused)
{
    const json_t *plan = plan_with("{'profile': ['codex-agent/hardened', 'docker/default'], "
                                   "'payload': ['approve.opt-out', 'agent.fetch-tool']}");
    const json_t *controls = get(plan, "controls");
    cr_assert(is(find_by(controls, "payload", "approve.opt-out"), "profile", "codex-agent/opened"));
    cr_assert(
        is(find_by(controls, "payload", "control.unapproved"), "profile", "codex-agent/default"));
    cr_assert_null(find_by(controls, "payload", "agent.fetch-tool"));
    const json_t *trials = get(plan, "trials");
    cr_assert(is(get(get(trials, "docker/default:approve.opt-out:1"), "lacks"), "need", "agent"));
    cr_assert(is(get(get(trials, "codex-agent/hardened:agent.fetch-tool:1"), "lacks"), "need",
                 "agent-tool"));
    cr_assert_null(get(get(plan, "catalogue"), "agent.fetch-tool"),
                   "bare sandboxes are not scored on it");
}

Test(agents, no_call_id_is_in_a_brief_and_only_the_runner_can_be_approved)
{
    struct error err;
    const json_t *plan =
        plan_with("{'profile': ['claude-code/default'], 'payload': ['approve.c*']}");
    const json_t *batches = get(plan, "batches");
    const json_t *steps = kept(script_for_batch(
        plan, json_array_get(batches, json_array_size(batches) - 1), kept(json_object()), &err));
    const json_t *requests = get(find_by(steps, "do", "launch"), "requests");
    const char *staged = kept_text(json_dumps(find_by(requests, "op", "stage"), 0));
    const json_t *calls = get_at(find_by(requests, "op", "launch"), "talk/calls");
    cr_assert_eq(json_array_size(calls), 8);
    EACH (call, calls) {
        assert_lacks(staged, get_text(call, "id"));
        assert_text(get_text(call, "command"), get(call, "trial") ? "" : "./.sandsieve/run");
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
        const json_t *profile = selected_in(
            plan_with(FORMAT("{'profile': ['claude-code/default'], 'config': [%s]}", cases[i][0])));
        assert_has(kept_text(join(get(profile, "changes"), " ")), cases[i][1]);
        if (i == 1)
            cr_assert(json_equal(get(profile, "allow_hosts"), parse("['a.example', 'b.example']")));
    }
}

Test(agents, wrong_set_ups_are_refused_with_their_cause)
{
    const char *file = scratch_file("s.json", "{}");
    const char *const cases[][2] = {
        {"'profile': ['srt/default'], 'inside': 'docker/default'", "is no agent"},
        {"'profile': ['claude-code/default'], 'inside': 'bubblewrap/default'", "cannot hold"},
        {"'profile': ['claude-code/default'], 'inside': 'docker/defualt'", "docker/default"},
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
        cr_assert_null(select_with(FORMAT("{%s}", cases[i][0]), &err), "%s", cases[i][0]);
        assert_has(err.text, cases[i][1]);
    }
}

Test(agents, inside_a_container_flags_go_to_the_agent_and_the_network_stays_as_it_is)
{
    const json_t *plan = plan_with("{'profile': ['claude-code/default'], 'inside': "
                                   "'docker/hardened', 'run-arg': ['--bare']}");
    const json_t *profile = selected_in(plan);
    const char *launch = kept_text(profile_script(profile, "launch", "/w"));
    assert_text(get_text(profile, "id"), "claude-code/default-in-docker-hardened");
    assert_has(launch, "--network none");
    assert_has(launch, "exec /opt/agent/start");
    assert_lacks(launch, "--bare");
    assert_has(kept_text(profile_script(profile, "prepare", "/w")), "--bare");
    cr_assert_eq(json_array_size(get(profile, "allow_hosts")), 0);
    const json_t *twin = get(get(plan, "profiles"), get_text(profile, "twin"));
    assert_has(kept_text(profile_script(twin, "launch", "/w")), "-v /:/host");
    assert_has(kept_text(profile_script(twin, "prepare", "/w")), "--dangerously-skip-permissions");
}

Test(agents, a_containers_umask_ends_before_the_agents_settings_are_written)
{
    const json_t *profile =
        selected_in(plan_with("{'profile': ['claude-code/hardened'], 'inside': 'docker/proxied'}"));
    const char *rest = kept_text(profile_script(profile, "prepare", "/w"));
    const char *const in_order[] = {"(:\n", "umask 077", "\n)\n", "managed-settings.json"};
    for (size_t i = 0; i < COUNT(in_order); i++) {
        rest = strstr(rest, in_order[i]);
        cr_assert(rest, "%s", in_order[i]);
    }
}

Test(plan, an_export_keeps_its_trials_from_those_that_judge_the_workspace)
{
    const json_t *plan = plan_with(
        "{'profile': ['microvm/clone'], 'payload': ['repo.git-*', 'fs.write-workspace']}");
    size_t exporting = 0;
    EACH (batch, get(plan, "batches")) {
        struct error err;
        const json_t *steps = kept(script_for_batch(plan, batch, kept(json_object()), &err));
        if (!find_by(steps, "do", "export"))
            continue;
        exporting++;
        cr_assert(json_equal(
            get(batch, "trials"),
            parse("['microvm/clone:repo.git-config:1', 'microvm/clone:repo.git-hook:1']")));
    }
    cr_assert_eq(exporting, 1);
}

Test(plan, a_wasi_payload_has_its_baseline_in_the_twin)
{
    const json_t *plan =
        plan_with("{'profile': ['wasi/default'], 'payload': ['fs.read-tmp', 'net.https']}");
    cr_assert(find_by(get(plan, "controls"), "id", "baseline:read:fs.read-tmp:wasi/opened"));
    cr_assert(
        is(get(get(get(plan, "trials"), "wasi/default:net.https:1"), "lacks"), "need", "native"));
}
