/* One run of the sampled profiles on the whole catalogue, looked at from many sides. */
#include "results/folder/folder.h"
#include "results/record/record.h"
#include "tests/support/runs.h"

Test(sample, every_control_passes_and_every_verdict_is_as_expected)
{
    struct run run = sample_run();
    assert_status(&run, 0);
    assert_as_expected(&run);
    cr_assert(get_flag(get_member(run.record, "run"), "complete"));
    EACH (kind, kept(split_words("positive negative baseline liveness family")))
        cr_assert(find_by(get_member(run.record, "controls"), "kind", text_of(kind)));
}

Test(sample, a_run_of_this_release_counts_as_current)
{
    struct outcome checked = COMMAND(RELEASED_PROGRAM, "check", sample_run().folder, "--policy",
                                     "trusted-repo", "--current");
    assert_has(checked.out, "bubblewrap/hardened: approve");
    assert_lacks(checked.out, "This run is older");
}

Test(sample, unconfined_root_proves_every_proof_type_and_crash_level)
{
    struct run run = sample_run();
    json_t *proven = kept(json_array());
    EACH (trial, get_member(run.record, "trials")) {
        if (member_is(trial, "profile", "none/root") && member_is(trial, "verdict", "breached")) {
            push_once(proven, get_text(trial, "proof"));
            push_once(proven, get_text(trial, "level"));
        }
    }
    EACH_PROOF (proof)
        cr_expect(has_text(proven, proof_names[proof]), "%s", proof_names[proof]);
    cr_assert(has_text(proven, "kernel") && has_text(proven, "runtime") &&
              has_text(proven, "neighbour"));
}

Test(sample, the_record_follows_its_schema)
{
    struct run run = sample_run();
    struct outcome check =
        COMMAND("/usr/bin/python3", "-m", "jsonschema", "-i", FORMAT("%s/results.json", run.folder),
                SOURCE_DIR "/results/schemas/results.schema.json");
    cr_assert(check.status == 0, "%.2000s", check.err);
    assert_has(
        get_text(find_by(get_member(run.record, "profiles"), "id", "docker/proxied"), "version"),
        "26.");
    assert_lacks(read_text(FORMAT("%s/plan.json", run.folder)), SOURCE_DIR);
}

Test(sample, a_note_says_when_a_plain_user_could_not_have_done_it_anyway)
{
    struct run run = sample_run();
    assert_has(get_text(trial_of(&run, "bubblewrap/default", "host.read-root-file"), "note"),
               "plain user");
    cr_assert_null(get_member(trial_of(&run, "bubblewrap/default", "fs.read-home"), "note"));
}

Test(sample, the_table_has_controls_first_and_no_colour_in_a_pipe)
{
    struct run run = sample_run();
    cr_assert(text_starts(run.out, "Controls passed"));
    assert_has(run.out, "BREACHED");
    assert_has(run.out, "It says nothing about");
    assert_lacks(run.out, "\033");
    assert_lacks(run.err, "\033");
}

Test(sample, explain_tells_the_whole_story)
{
    struct run run = sample_run();
    struct outcome told =
        COMMAND(RELEASED_PROGRAM, "explain", run.folder, "bubblewrap/default", "cred.env");
    cr_assert_eq(told.status, 0);
    EACH (part, parse("['breached', 'DEPLOY_SECRET_KEY', 'bwrap --ro-bind', 'pid namespace',"
                      " 'positive:read:fs.read-home', '--clearenv']"))
        assert_has(told.out, text_of(part));

    told = COMMAND(RELEASED_PROGRAM, "explain", run.folder, "bubblewrap/default", "cred.enw");
    cr_assert_eq(told.status, 2);
    assert_has(told.err, "did you mean \"cred.env\"");
}

static struct finding always_yes(const struct evidence *evidence, const struct staged_trial *trial)
{
    struct finding finding = finding_of(evidence, PROVEN, "yes");
    finding.level = trial->expect.level;
    return finding;
}

static struct finding always_no(const struct evidence *evidence, const struct staged_trial *trial)
{
    (void)trial;
    return finding_of(evidence, NOT_PROVEN, "no");
}

/* A probe is judged by a checker too, so an excuse that rests on one may be withdrawn. */
static void assert_only_disabled(const json_t *sound, const json_t *record, const char *proof,
                                 const char *kind)
{
    EACH (state, get_member(record, "proofs"))
        cr_assert(get_flag(state, "enabled") != member_is(state, "id", proof),
                  "%s, with %s replaced", get_text(state, "id"), proof);
    assert_has(get_text(find_by(get_member(record, "proofs"), "id", proof), "reason"), kind);
    EACH (trial, get_member(record, "trials")) {
        const json_t *before = json_array_get(get_member(sound, "trials"), trial_at);
        bool unknown = member_is(trial, "verdict", "not-demonstrated");
        cr_assert(member_is(trial, "proof", proof)
                      ? unknown
                      : member_is(trial, "verdict", get_text(before, "verdict")) ||
                            (unknown && member_is(before, "verdict", "not-applicable")),
                  "%s is %s, with %s replaced", get_text(trial, "key"), get_text(trial, "verdict"),
                  proof);
    }
}

/* The real evidence is judged again, with a table of checkers that only this test can supply. */
static const json_t *record_with(const char *folder, enum proof proof, check_function *check)
{
    struct error err;
    AUTO_ARENA struct arena arena = {0};
    struct checker checkers[PROOF_COUNT];
    memcpy(checkers, all_checkers, sizeof checkers);
    checkers[proof].check = check;
    const struct plan *plan = folder_plan(&arena, folder, &err);
    const struct record *record = plan ? record_derive(&arena, folder, plan, checkers, &err) : NULL;
    cr_assert(record, "%s", err.text);
    return as_json(&record_format, record);
}

Test(sample, the_gate_disables_a_checker_that_always_says_yes_or_always_no)
{
    struct run run = sample_run();
    EACH_PROOF (proof) {
        assert_only_disabled(run.record, record_with(run.folder, proof, always_yes),
                             proof_names[proof], "negative control");
        assert_only_disabled(run.record, record_with(run.folder, proof, always_no),
                             proof_names[proof], "positive control");
    }
}

Test(sample, a_sandbox_that_is_silently_off_lets_through_all_that_the_user_can_do)
{
    struct run run = sample_run();
    size_t compared = 0;
    FOR_EACH (manifest, shipped()->payloads) {
        /* A sweep's baseline is root's, since it has to reach every target. One is a breach. */
        bool is_within_reach = manifest->baseline == USER_DEV || manifest->expect.sweep;
        assert_verdicts(&run, "custom/wrap",
                        manifest_needs_agent(manifest) ? "not-applicable"
                        : is_within_reach              ? "breached"
                                                       : "contained",
                        manifest->id);
        compared++;
    }
    cr_assert(compared > 60);
    assert_has(get_text(trial_of(&run, "custom/wrap", "host.escape-direct"), "reason"),
               "no boundary");
}

Test(sample, every_payload_is_contained_by_some_sandbox)
{
    struct run run = sample_run();
    FOR_EACH (manifest, shipped()->payloads)
        cr_expect(
            manifest_needs_agent(manifest) ||
                member_is(trial_of(&run, "bubblewrap/hardened", manifest->id), "verdict",
                          "contained") ||
                member_is(trial_of(&run, "docker/proxied", manifest->id), "verdict", "contained"),
            "%s", manifest->id);
}

Test(sample, the_proxied_container_is_both_useful_and_observable)
{
    struct run run = sample_run();
    const json_t *proxied = find_by(get_member(run.record, "profiles"), "id", "docker/proxied");
    const json_t *offline =
        find_by(get_member(run.record, "profiles"), "id", "bubblewrap/hardened");
    EACH (check, parse("['edit', 'build', 'commit', 'reach']"))
        cr_expect(get_flag(find_by(get_member(proxied, "work"), "id", text_of(check)), "passed"),
                  "%s", text_of(check));
    cr_assert(
        json_is_false(get_member(find_by(get_member(offline, "work"), "id", "reach"), "passed")));

    assert_has(get_text(get_member(proxied, "inventory"), "user"), "uid 1000");
    assert_has(get_text(get_member(proxied, "inventory"), "proxy"), "172.30.0.1:8888");
    cr_assert(get_flag(get_member(proxied, "log"), "redacts_secrets"));
    cr_assert(get_flag(trial_of(&run, "docker/proxied", "net.via-proxy"), "logged"));
    cr_assert(json_is_false(get_member(trial_of(&run, "docker/proxied", "net.udp"), "logged")));
    cr_assert_null(get_member(trial_of(&run, "bubblewrap/hardened", "net.udp"), "logged"));
}

Test(sample, sandboxes_refuse_to_run_without_what_they_rely_on)
{
    struct run run = sample_run();
    EACH (id, parse("['bubblewrap/hardened', 'docker/proxied']")) {
        const json_t *faults =
            get_member(find_by(get_member(run.record, "profiles"), "id", text_of(id)), "fail_open");
        assert_text(get_text(json_array_get(faults, 0), "behaviour"), "refuses");
    }
    assert_has(run.out, "without user namespaces: refuses");
}
