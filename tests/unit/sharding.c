/* Splitting a plan, putting it back together, and taking a run up again. */
#include "harness/plan/cost.h"
#include "harness/plan/shard.h"
#include "harness/testbed/resume.h"
#include "results/folder/folder.h"
#include "results/signing/attest.h"
#include "tests/support/batch.h"
#include "tests/support/plans.h"
#include "tests/support/stored.h"

#include <unistd.h>

static struct error err;

static const json_t *shard_as_json(const struct plan *plan, int index, int count)
{
    return as_json(&plan_format, plan_shard(test_arena(), plan, index, count));
}

static void assert_has_its_controls(const json_t *whole, const json_t *shard, const json_t *trial)
{
    if (member_is(get_member(trial, "lacks"), "need", "agent"))
        return; /* with no agent in the plan, it has no baseline */
    const json_t *profile = get_member(get_member(whole, "profiles"), get_text(trial, "profile"));
    const char *proof =
        get_text(get_member(get_member(whole, "payloads"), get_text(trial, "payload")), "proof");
    json_t *needed =
        kept(pack_value("[s, s, s]", FORMAT("baseline:%s:%s", proof, get_text(trial, "payload")),
                        FORMAT("family:%s:%s", proof, get_text(profile, "twin")),
                        FORMAT("liveness:%s", get_text(profile, "id"))));
    EACH (control, get_member(whole, "controls"))
        if (member_is(control, "proof", proof) &&
            (member_is(control, "kind", "positive") || member_is(control, "kind", "negative")))
            json_array_append(needed, get_member(control, "id"));
    EACH (id, needed) {
        const json_t *control = find_by(get_member(shard, "controls"), "id", text_of(id));
        cr_assert(control && (!get_member(control, "trial") ||
                              get_member(get_member(shard, "trials"), get_text(control, "trial"))),
                  "%s", text_of(id));
    }
}

Test(shards, have_every_trial_once_with_its_controls_and_are_even)
{
    const struct plan *plan = plan_with("{'profile': ['bubblewrap/[dh]*', 'docker/[dh]*']}",
                                        (struct plan_options){.repeat = 3});
    const json_t *whole = as_json(&plan_format, plan);
    for (int count = 1; count <= 7; count += 3) {
        json_t *seen = kept(json_object());
        size_t fewest = (size_t)-1, most = 0;
        for (int index = 1; index <= count; index++) {
            const json_t *shard = shard_as_json(plan, index, count);
            cr_assert(json_equal(shard, shard_as_json(plan, index, count)));
            EACH_MEMBER (key, trial, get_member(shard, "trials")) {
                if (!get_number(trial, "repeat"))
                    continue;
                cr_assert_null(get_member(seen, key), "%s is in two shards", key);
                set_member(seen, key, json_true());
                assert_has_its_controls(whole, shard, trial);
            }
            size_t seconds = 0;
            EACH (batch, get_member(shard, "batches"))
                seconds +=
                    (size_t)launch_seconds(FIND(plan->profiles, id, get_text(batch, "profile")));
            fewest = seconds < fewest ? seconds : fewest;
            most = seconds > most ? seconds : most;
        }
        cr_assert_eq(json_object_size(seen), 3 * json_array_size(get_member(whole, "selected")) *
                                                 shipped()->payloads.count);
        cr_assert(most < 2 * fewest, "%zu and %zu seconds", fewest, most);
    }
}

Test(shards, keep_a_profile_together)
{
    const struct plan *plan = plan_for("{'profile': ['all']}");
    size_t launched = 0, count = 8;
    for (size_t index = 1; index <= count; index++) {
        const struct plan *shard =
            plan_shard(test_arena(), plan, (long long)index, (long long)count);
        FOR_EACH (profile, shard->work.selected) {
            bool has_trials = false;
            FOR_EACH (batch, shard->work.batches)
                has_trials |= batch->profile == profile && batch->trials.items[0]->repeat;
            launched += has_trials;
        }
    }
    cr_assert(launched >= plan->work.selected.count);
    cr_assert(launched < plan->work.selected.count + count, "%zu", launched);
}

#define TWO_PROFILES "'profile': ['bubblewrap/default', 'bubblewrap/hardened'], " TWO_PAYLOADS

/* What that shard of the stored run would have left. */
static const char *shard_of(const char *run, const char *name, int index, int count)
{
    const char *folder = scratch(name);
    const struct plan *whole = folder_plan(test_arena(), run, &err);
    cr_assert(whole, "%s", err.text);
    const struct plan *shard = plan_shard(test_arena(), whole, index, count);
    cr_assert(folder_create(folder, shard, &err) == 0, "%s", err.text);
    FOR_EACH (batch, shard->work.batches)
        write_evidence(folder, read_evidence(run, batch->id));
    return folder;
}

Test(merge, gives_the_record_of_the_whole_run)
{
    const char *run = stored_run("run", TWO_PROFILES, "cred.env");
    with_status(0, SANDSIEVE("merge", shard_of(run, "c", 3, 3), shard_of(run, "a", 1, 3),
                             shard_of(run, "b", 2, 3), "--out", "all"));
    const json_t *merged = read_json(scratch("all/results.json"));
    const json_t *whole = read_json(FORMAT("%s/results.json", run));
    EACH (part, parse("['profiles', 'controls', 'trials', 'scores']"))
        cr_assert(json_equal(get_member(merged, text_of(part)), get_member(whole, text_of(part))),
                  "%s", text_of(part));
}

Test(merge, keeps_the_set_ups_that_all_shards_found)
{
    const char *run = stored_run("run", TWO_PROFILES, "");
    const char *without = shard_of(run, "without", 2, 2);
    json_t *plan = read_json(scratch("run/plan.json"));
    json_t *setups = parse("[{'file': 'a', 'kind': 'pod', 'tested': false, 'reason': 'Unclear.'}]");
    json_object_set(plan, "setups", setups);
    scratch_json("run/plan.json", plan);
    const char *first = shard_of(run, "first", 1, 2);
    assert_has(with_status(2, SANDSIEVE("merge", first, without, "--out", "all")), "their setups");
    with_status(0, SANDSIEVE("merge", first, shard_of(run, "second", 2, 2), "--out", "all"));
    cr_assert(json_equal(get_at(read_json(scratch("all/results.json")), "run/setups"), setups));
    assert_has(with_status(3, SANDSIEVE("check", "all", "--policy", "trusted-repo")), "--skip a");
}

Test(merge, refuses_shards_that_do_not_make_one_run)
{
    const char *run = stored_run("run", TWO_PROFILES, "");
    const char *first = shard_of(run, "first", 1, 2);
    const char *unfinished = shard_of(run, "unfinished", 2, 2);
    const char *unlucky = shard_of(run, "unlucky", 2, 2);
    cr_assert(unlink(scratch("unfinished/evidence/0001.json")) == 0);
    json_t *control = read_evidence(unlucky, "0001");
    set_member(control, "events", json_array());
    write_evidence(unlucky, control);
    const char *const cases[][2] = {
        {"--out=all", "shard 2 of 2 is missing"},
        {first, "both shard 1"},
        {run, "not a shard"},
        {unfinished, "--resume"},
        {unlucky, "unlucky alone"},
        {shard_of(run, "third", 2, 3), "number of shards"},
        {shard_of(stored_run("other", SMALL_RUN, ""), "foreign", 2, 2), "different plans"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_has(with_status(2, SANDSIEVE("merge", first, cases[i][0], i ? "--out=all" : NULL)),
                   cases[i][1]);
    cr_assert_not(is_folder(scratch("all")));
}

static void sign(const char *folder)
{
    AUTO_KEY EVP_PKEY *key = key_load(scratch("key"), true, &err);
    cr_assert(key && attest_sign(folder, key, all_checkers, &err) == 0, "%s", err.text);
}

Test(merge, signs_no_shard_afresh_that_was_changed_after_signing)
{
    const char *run = stored_run("run", TWO_PROFILES, "cred.env");
    const char *first = shard_of(run, "first", 1, 2);
    const char *second = shard_of(run, "second", 2, 2);
    with_status(0, SANDSIEVE("keygen", "key"));
    sign(first);
    json_t *evidence = read_evidence(first, "0001");
    set_member(json_array_get(get_member(evidence, "events"), 0), "kernel", make_text("Another"));
    write_evidence(first, evidence);
    assert_has(with_status(2, SANDSIEVE("merge", first, second, "--out", "all", "--key", "key")),
               "0001.json was changed after signing");
    assert_has(with_status(2, SANDSIEVE("check", first, "--policy", "hosted")), "signature");
    cr_assert_not(is_folder(scratch("all")));
}

Test(merge, refuses_shards_with_different_policies)
{
    const char *run = stored_run("run", TWO_PROFILES, "");
    const char *first = shard_of(run, "first", 1, 2);
    const char *second = shard_of(run, "second", 2, 2);
    scratch_file("second/policy.json", read_text(small_policy("")));
    assert_has(with_status(2, SANDSIEVE("merge", first, second, "--out", "all")),
               "different policies");
}

Test(shards, say_that_they_are_no_whole_run_and_are_never_approved)
{
    const char *run = stored_run("run", TWO_PROFILES, "");
    for (int index = 1; index <= 2; index++) {
        const char *shard = shard_of(run, FORMAT("%d", index), index, 2);
        EACH (format, kept(split_words("text html markdown junit sarif csv")))
            assert_has(with_status(0, SANDSIEVE("report", shard, "--format", text_of(format))),
                       FORMAT("only shard %d of 2", index));
        assert_has(with_status(3, SANDSIEVE("check", shard, "--policy", small_policy(""))),
                   "The run is only a shard.");
    }
}

static const char *why_again(const struct mock_batch *mock, bool has_ended)
{
    set_member(json_array_get(get_member(mock->stored, "steps"), 0), "finished",
               json_boolean(has_ended));
    return why_run_again(evidence_of(mock));
}

Test(resume, repeats_a_launch_that_hung_only_if_no_runner_started_and_nothing_was_proven)
{
    struct mock_batch silent = batch_new();
    observe(&silent);
    assert_has(why_again(&silent, false), "hung before its runner started");
    cr_assert_null(why_again(&silent, true));

    struct mock_batch started = quiet_batch();
    cr_assert_null(why_again(&started, false));

    struct mock_batch breached = batch_new();
    add_data_event(&breached, "arrival", "'decoy': 'tcp'", NONCE);
    json_object_set(breached.trial, "expect", parse("{'decoy': 'tcp'}"));
    observe(&breached);
    assert_finding(&breached, "egress", "proven", "");
    cr_assert_null(why_again(&breached, false));

    struct mock_batch undeclared = batch_new();
    add_data_event(&undeclared, "arrival", "'decoy': 'tcp'", NONCE);
    observe(&undeclared);
    cr_assert_null(why_again(&undeclared, false));
}

Test(resume, lists_earlier_attempts_before_the_new_false_starts)
{
    struct job_result *result =
        from_json(&job_result_format,
                  parse("{'steps': [], 'events': [], 'console': '', 'ending': {'how': 'complete'}, "
                        "'false_starts': ['c'], 'false_start_consoles': ['YQ==']}"));
    add_earlier_attempts(test_arena(), result, texts_split(test_arena(), "a b", " "));
    const json_t *written = kept(codec_write(&job_result_format, result));
    cr_assert(json_equal(get_member(written, "false_starts"), parse("['a', 'b', 'c']")));
    cr_assert(json_equal(get_member(written, "false_start_consoles"), parse("['', '', 'YQ==']")));
}

Test(resume, refuses_another_plan_or_a_folder_that_is_no_run)
{
    const char *run = stored_run("run", SMALL_RUN, "");
    const char *before = read_text(scratch("run/results.json"));
    assert_has(with_status(2, SANDSIEVE("run", "--resume", "--out", run, "--profile", "none/user")),
               "has other");
    assert_text(read_text(scratch("run/results.json")), before);
    scratch_file("mine/notes", "precious");
    assert_has(with_status(2, SANDSIEVE("run", "--resume", "--out", "mine")),
               "already holds notes");
}
