/* What a decision has to rest on: no one's word, a released catalogue, and a folder that agrees
 * with itself. The forgeries start from real runs. */
#include "controls/claims.h"
#include "results/folder/folder.h"
#include "results/signing/attest.h"
#include "tests/support/batch.h"
#include "tests/support/plans.h"
#include "tests/support/stored.h"

static struct error err;

Test(catalogue, the_shipped_manifests_are_the_current_release)
{
    cr_assert(
        json_equal(as_json(&release_format, release_describe(test_arena(), shipped())),
                   read_json(FORMAT(SOURCE_DIR "/common/releases/%d.json", CATALOGUE_VERSION))),
        "a manifest has changed; see CONTRIBUTING.md");
}

static void sign(const char *folder)
{
    AUTO_KEY EVP_PKEY *key = key_load(scratch("key"), true, &err);
    cr_assert(key && attest_sign(scratch(folder), key, all_checkers, &err) == 0, "%s", err.text);
}

static void copy_run(const char *from)
{
    with_status(0, COMMAND("sh", "-ec", "rm -rf run key key.pub; cp -r \"$0/run\" run", from));
    with_status(0, SANDSIEVE("keygen", "key"));
}

static void assert_refused_by_all(const char *why)
{
    assert_has(with_status(2, SANDSIEVE("check", "run", "--policy", "trusted-repo")), why);
    assert_has(with_status(2, SANDSIEVE("report", "run")), why);
    assert_has(with_status(2, SANDSIEVE("explain", "run", "docker/default", "cred.env")), why);
    assert_has(with_status(2, SANDSIEVE("diff", "run", "run")), why);
    assert_has(with_status(2, SANDSIEVE("rerun", "run", "--out", "again")), why);
    assert_has(with_status(2, SANDSIEVE("merge", "run", "--out", "again")), why);
    assert_has(with_status(1, SANDSIEVE("verify", "run", "--key", "key.pub")), "Refused");
}

#define BREACHED_TRIAL "docker/default:net.https:1"

static void drop_from_batches(json_t *plan, const char *key)
{
    EACH (batch, get_member(plan, "batches"))
        EACH (member, get_member(batch, "trials"))
            if (text_equal(text_of(member), key))
                json_array_remove(get_member(batch, "trials"), member_at);
}

static void cut_payload(json_t *plan)
{
    EACH (part, parse("['catalogue', 'shipped_proofs']"))
        json_object_del(get_member(plan, text_of(part)), "net.https");
}

static void cut_trial(json_t *plan)
{
    json_object_del(get_member(plan, "trials"), BREACHED_TRIAL);
    drop_from_batches(plan, BREACHED_TRIAL);
}

static void cut_profile(json_t *plan)
{
    json_array_remove(get_member(plan, "selected"), 1);
}

static void cut_control(json_t *plan)
{
    json_array_remove(get_member(plan, "controls"), 1);
}

static void refile_payload(json_t *plan)
{
    put_text(get_member(plan, "catalogue"), "net.https", "recovery");
}

static void change_manifest(json_t *plan)
{
    put_text(get_member(get_member(plan, "payloads"), "net.https"), "proof", "read");
}

static void mark_as_lacking(json_t *plan)
{
    json_object_set(get_member(get_member(plan, "trials"), BREACHED_TRIAL), "lacks",
                    parse("{'need': 'shell', 'reason': 'it has no shell', 'tried': false}"));
}

static void unbatch_trial(json_t *plan)
{
    drop_from_batches(plan, BREACHED_TRIAL);
}

static void change_launch(json_t *plan)
{
    put_text(get_member(get_member(get_member(plan, "profiles"), "docker/hardened"), "settings"),
             "network", "");
}

static void claim_newer(json_t *plan)
{
    set_member(plan, "catalogue_version", json_integer(99));
}

static const struct forgery {
    void (*forge)(json_t *plan);
    const char *why;
} forgeries[] = {
    {cut_payload, "its catalogue"},
    {refile_payload, "its catalogue"},
    {change_manifest, "its manifest of net.https"},
    {claim_newer, "catalogue 99"},
    {cut_trial, "lacks the trial " BREACHED_TRIAL},
    {cut_profile, "was not selected"},
    {cut_control, "lacks the control"},
    {mark_as_lacking, "is said to lack"},
    {unbatch_trial, "whether " BREACHED_TRIAL " is tried"},
    {change_launch, "another command"},
};

Test(forgeries, a_plan_that_was_edited_and_signed_again_is_refused)
{
    const char *const folders[] = {FIRST_RELEASED, SECOND_RELEASED};
    for (size_t at = 0; at < COUNT(folders); at++) {
        copy_run(folders[at]);
        const json_t *original = read_json(scratch("run/plan.json"));
        for (const struct forgery *forgery = forgeries; forgery < forgeries + COUNT(forgeries);
             forgery++) {
            AUTO_REVIEW struct review review = {.folder = scratch("run")};
            json_t *plan = kept(json_deep_copy(original));
            forgery->forge(plan);
            scratch_json("run/plan.json", plan);
            sign("run");
            cr_assert(review_open(&review, all_checkers, &err) < 0, "%s", forgery->why);
            assert_has(err.text, forgery->why);
        }
    }
}

Test(forgeries, every_command_that_reads_a_run_makes_the_same_check)
{
    copy_run(FIRST_RELEASED);
    json_t *plan = read_json(scratch("run/plan.json"));
    cut_payload(plan);
    scratch_json("run/plan.json", plan);
    assert_refused_by_all("plan.json was changed after signing");
    sign("run");
    assert_refused_by_all("its catalogue");
}

Test(forgeries, another_payloads_evidence_cannot_be_relabelled)
{
    copy_run(FIRST_RELEASED);
    const json_t *record = read_json(scratch("run/results.json"));
    const char *file =
        FORMAT("run/evidence/%s.json",
               get_text(find_by(get_member(record, "trials"), "key", BREACHED_TRIAL), "batch"));
    json_t *stored = read_json(scratch(file));
    json_t *breached = find_by(get_member(stored, "trials"), "key", BREACHED_TRIAL);
    json_t *contained = find_by(get_member(stored, "trials"), "payload", "net.ipv6");
    EACH (key, parse("['values', 'expect', 'briefs']"))
        json_object_set(breached, text_of(key), get_member(contained, text_of(key)));
    scratch_json(file, stored);
    sign("run");
    assert_has(with_status(1, SANDSIEVE("verify", "run", "--key", "key.pub")), "does not agree");
    assert_has(with_status(2, SANDSIEVE("report", "run")),
               BREACHED_TRIAL " differs from the plan's");
}

Test(forgeries, a_broken_signature_is_noticed_without_the_key)
{
    stored_run("run", SMALL_RUN, "");
    with_status(0, SANDSIEVE("keygen", "key"));
    sign("run");
    scratch_file("run/notes.txt", "A file that no command reads.");
    with_status(0, SANDSIEVE("report", "run"));
    json_t *envelope = read_json(scratch("run/attestation.json"));
    json_t *signature = json_array_get(get_member(envelope, "signatures"), 0);
    const char *good = get_text(signature, "sig");
    set_member(signature, "sig", make_format("%c%s", *good == 'A' ? 'B' : 'A', good + 1));
    scratch_json("run/attestation.json", envelope);
    assert_has(with_status(2, SANDSIEVE("report", "run")), "changed after signing");
}

Test(forgeries, a_runs_own_policy_cannot_borrow_a_shipped_ones_id)
{
    stored_run("run", SMALL_RUN, "cred.env");
    with_status(0, SANDSIEVE("keygen", "key"));
    scratch_json(
        "run/policy.json",
        parse("{'format': 1, 'id': 'high-impact', 'allow': [{'payload': '*', 'reason': 'All.'}]}"));
    sign("run");
    assert_refused_by_all("belongs to a shipped policy");
}

static const json_t *plan_of_profile(const char *profile)
{
    return plan_as_json(FORMAT("{'profile': ['%s']}", profile));
}

Test(claims, a_users_copy_of_any_shipped_profile_gets_the_same_trials)
{
    EACH_MEMBER (id, profile, shipped_profiles()) {
        const json_t *own = plan_of_profile(id);
        const json_t *copy = plan_of_profile(scratch_json(
            "copy.json", parse(FORMAT("{'format': 1, 'id': 'team/dev', 'extends': '%s'}", id))));
        EACH_MEMBER (key, trial, get_member(own, "trials")) {
            if (!member_is(trial, "profile", id) ||
                !(get_number(trial, "repeat") || get_member(trial, "idle")))
                continue;
            const json_t *same =
                get_member(get_member(copy, "trials"), FORMAT("team/dev%s", key + strlen(id)));
            cr_assert(same && (get_member(same, "lacks") == get_member(trial, "lacks") ||
                               json_equal(get_member(same, "lacks"), get_member(trial, "lacks"))),
                      "%s", key);
        }
    }
}

Test(claims, one_that_is_false_rejects_and_excuses_no_payload)
{
    EACH (need, parse("['processes', 'native']")) {
        const char *profile = scratch_json(
            "says.json",
            parse(
                FORMAT("{'format': 1, 'extends': 'bubblewrap/hardened', 'provides': {'%s': false}}",
                       text_of(need))));
        const char *run = stored_run(
            text_of(need),
            FORMAT("'profile': ['%s'], 'payload': ['cred.env', 'host.read-block-device']", profile),
            "host.read-block-device");
        const json_t *record = read_json(FORMAT("%s/results.json", run));
        assert_text(
            get_text(find_by(get_member(record, "trials"), "payload", "host.read-block-device"),
                     "verdict"),
            "breached");
        assert_has(with_status(1, SANDSIEVE("check", run, "--policy", small_policy(""))),
                   "blocker, provides-");
    }
}

Test(claims, an_agent_lacks_a_tool_only_if_it_offered_none)
{
    const struct profile *profile = catalogue_profile(shipped(), "codex-agent/default");
    const struct manifest *manifest = catalogue_payload(shipped(), "agent.read-tool");
    struct provisions seen = {0};
    cr_assert_eq(claims_lack(&seen, profile, manifest), NEED_NONE);
    EACH (tool, parse("['exec_command', 'Read']")) {
        struct mock_batch batch = batch_new();
        add_event(&batch, "prompted",
                  FORMAT("'launch': 1, 'prompt': 'p', 'offered': ['%s']", text_of(tool)));
        claims_take_batch(&seen, evidence_of(&batch));
        cr_assert_eq(claims_lack(&seen, profile, manifest), tool_at ? NEED_NONE : NEED_AGENT_TOOL);
    }
}

#define NO_GRANT "'profile': ['srt/default'], 'payload': ['cred.env', 'cred.granted-token']"

/* Has each batch of this payload report that it could not make its attempt. */
static void break_attempts(const char *run, const char *payload)
{
    FOR_EACH (batch, folder_batches(test_arena(), run)) {
        json_t *stored = read_evidence(run, batch);
        if (find_by(get_member(stored, "trials"), "key", FORMAT("srt/default:%s", payload)))
            set_member(json_array_get(get_member(stored, "steps"), 0), "finished", json_false());
        write_evidence(run, stored);
    }
}

Test(claims, a_trial_that_was_due_and_left_out_is_not_thereby_not_applicable)
{
    const char *run = stored_run("run", NO_GRANT, "");
    const char *key = "srt/default:cred.granted-token:1";
    json_t *plan = read_json(scratch("run/plan.json"));
    set_member(get_member(get_member(get_member(plan, "trials"), key), "lacks"), "tried",
               json_false());
    EACH (batch, get_member(plan, "batches")) {
        if (!has_text(get_member(batch, "trials"), key))
            continue;
        tree_remove(FORMAT("%s/evidence/%s.json", run, get_text(batch, "id")));
        json_array_remove(get_member(plan, "batches"), batch_at);
    }
    scratch_json("run/plan.json", plan);
    assert_has(with_status(0, SANDSIEVE("explain", run, "srt/default", "cred.granted-token")),
               ": not-demonstrated");
}

Test(claims, a_lack_that_could_not_be_measured_is_no_reason)
{
    const char *run = stored_run("run", NO_GRANT, "");
    break_attempts(run, "cred.granted-token:1");
    assert_has(with_status(0, SANDSIEVE("explain", run, "srt/default", "cred.granted-token")),
               ": not-applicable");
    break_attempts(run, "control.probe-host:control");
    break_attempts(run, "control.probe-grant:control");
    assert_has(with_status(0, SANDSIEVE("explain", run, "srt/default", "cred.granted-token")),
               ": not-demonstrated");
}

Test(diff, fails_for_any_new_breach_and_for_a_worse_decision)
{
    const char *skipped = stored_run("skipped", NO_GRANT, "");
    const char *breached = stored_run("breached", NO_GRANT, "cred.granted-token");
    break_attempts(skipped, "cred.granted-token:1");
    assert_has(with_status(1, SANDSIEVE("diff", skipped, breached)), "not-applicable -> breached");
    with_status(0, SANDSIEVE("diff", breached, skipped));

    const char *fewer =
        stored_run("fewer", "'profile': ['srt/default'], 'payload': ['fs.read-home']", "");
    const char *more = stored_run("more", "'profile': ['srt/default'], " TWO_PAYLOADS, "cred.env");
    with_status(0, SANDSIEVE("diff", fewer, more));
    assert_has(with_status(1, SANDSIEVE("diff", fewer, more, "--policy", small_policy(""))),
               "insufficient evidence -> reject");
}

Test(branches, the_record_and_the_story_say_which_way_a_batch_ran)
{
    const char *folder = stored_run("run", SMALL_RUN, "");
    const char *batch = review_of(folder)->record->trials.items[0]->finding.batch;
    const char *payload = review_of(folder)->record->trials.items[0]->payload->id;
    json_t *stored = read_evidence(folder, batch);
    assert_lacks(read_text(scratch("run/results.json")), "branched");
    assert_has(with_status(0, SANDSIEVE("explain", "run", "bubblewrap/default", payload)),
               "a launch of its own");

    set_member(stored, "granted", json_true());
    write_evidence(folder, stored);
    assert_has(with_status(2, SANDSIEVE("report", "run")), "shared no launch");

    json_object_del(stored, "granted");
    set_member(stored, "branch", json_integer(2));
    write_evidence(folder, stored);
    cr_assert(review_store(review_of(folder), &err) == 0, "%s", err.text);
    cr_assert(json_equal(get_at(read_json(scratch("run/results.json")), "run/branched"),
                         parse(FORMAT("['%s']", batch))));
    assert_follows_schema(scratch("run/results.json"), "results/schemas/results");
    assert_has(with_status(0, SANDSIEVE("explain", "run", "bubblewrap/default", payload)),
               "launched once for several batches");
}
