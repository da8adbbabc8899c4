#include "tests/support/stored.h"

#include "results/folder/folder.h"
#include "tests/support/batch.h"
#include "tests/support/plans.h"

static const char *replaced(const char *text, const char *old, const char *new)
{
    const char *at = strstr(text, old);
    return at ? FORMAT("%.*s%s%s", (int)(at - text), text, new,
                       replaced(at + strlen(old), old, new))
              : text;
}

/* What the harness would plant and launch, with the values that batch.h knows. */
static json_t *hosts_part(const struct plan *plan, const struct batch *planned)
{
    struct evidence *staged = &staging_of(plan, planned)->evidence;
    const struct fresh_values *drawn = &staged->trials.items[0]->values;
    staged->launches.items[0]->marker = "marker";
    staged->launches.items[0]->token = "alive";
    staged->sentinel = SENTINEL;
    const char *text = kept_text(json_dumps(as_json(&staging_format, staged), 0));
    text = replaced(text, drawn->tag, TAG);
    text = replaced(text, drawn->nonce, NONCE);
    text = replaced(text, drawn->secret, SECRET);
    return kept(json_loads(text, 0, NULL));
}

static json_t *evidence_for(const struct plan *plan, const struct batch *planned, bool leaks)
{
    struct mock_batch batch = batch_begun(hosts_part(plan, planned));
    start_runner(&batch, CONFINED);
    run_payload(&batch, leaks ? REFUSED SECRET "\n" HOSTILE : REFUSED, "exit 0");
    EACH (sentinel, get_member(batch.trial, "sentinels"))
        add_data_event(
            &batch, "arrival",
            FORMAT("'decoy': '%s'", get_text(get_member(batch.trial, "expect"), "decoy")),
            get_text(sentinel, "token"));
    observe(&batch);
    return batch.stored;
}

static void release_review(void *review)
{
    review_free(review);
}

struct review *review_to_open(const char *folder)
{
    struct review *review = ARENA_NEW(test_arena(), (struct review){.folder = folder});
    arena_defer(test_arena(), release_review, review);
    return review;
}

struct review *review_of(const char *folder)
{
    struct error err;
    struct review *review = review_to_open(folder);
    cr_assert(review_open(review, all_checkers, &err) == 0, "%s", err.text);
    return review;
}

json_t *read_evidence(const char *folder, const char *batch)
{
    return read_json(FORMAT("%s/evidence/%s.json", folder, batch));
}

void write_evidence(const char *folder, const json_t *evidence)
{
    struct error err;
    const char *path = FORMAT("%s/evidence/%s.json", folder, get_text(evidence, "batch"));
    cr_assert(json_write(path, evidence, &err) == 0, "%s", err.text);
}

static void give_each_trial_a_batch(struct plan *plan)
{
    memset(&plan->work.batches, 0, sizeof plan->work.batches);
    FOR_EACH (trial, plan->work.trials) {
        if (!trial_is_run(trial))
            continue;
        struct batch *batch = arena_alloc(test_arena(), sizeof *batch);
        batch->id = FORMAT("%04zu", plan->work.batches.count);
        batch->profile = trial->profile;
        APPEND(test_arena(), batch->trials, trial);
        APPEND(test_arena(), plan->work.batches, batch);
    }
}

const char *stored_run(const char *name, const char *selection, const char *breached)
{
    struct error err;
    const char *folder = scratch(name);
    struct plan *plan = plan_for(FORMAT("{%s}", selection));
    give_each_trial_a_batch(plan);
    cr_assert(folder_create(folder, plan, &err) == 0, "%s", err.text);

    FOR_EACH (batch, plan->work.batches) {
        const struct trial *trial = batch->trials.items[0];
        const char *payload = trial->payload->id;
        bool leaks = trial->repeat ? has_text(kept(split_words(breached)), payload) ||
                                         has_text(kept(split_words(breached)), trial->key)
                                   : !text_starts(payload, "control.") && !trial->without_program;
        write_evidence(folder, evidence_for(plan, batch, leaks));
    }
    cr_assert(review_store(review_of(folder), &err) == 0, "%s", err.text);
    return folder;
}

/* The controls that the profile's verdicts rest on, and the trials of both. */
static json_t *needed_for(const json_t *whole, const char *profile)
{
    json_t *needed = kept(json_object());
    EACH (trial, get_member(read_json(SECOND_RUN "/" RESULTS_FILE), "trials"))
        if (member_is(trial, "profile", profile))
            EACH (id, get_member(trial, "controls"))
                set_member(needed, text_of(id), json_true());
    EACH (control, get_member(whole, "controls"))
        if (get_member(needed, get_text(control, "id")))
            set_member(needed, get_text(control, "trial"), json_true());
    EACH_MEMBER (key, trial, get_member(whole, "trials"))
        if (member_is(trial, "profile", profile))
            set_member(needed, key, json_true());
    return needed;
}

const char *real_run(const char *name, const char *profile)
{
    struct error err;
    const char *folder = scratch(name);
    const json_t *whole = read_json(SECOND_RUN "/" PLAN_FILE);
    json_t *needed = needed_for(whole, profile);
    json_t *plan = kept(json_copy((json_t *)whole));
    json_object_update(
        plan, parse(FORMAT("{'selected': ['%s'], 'trials': {}, 'controls': [], 'batches': []}",
                           profile)));
    cr_assert(folder_claim(folder, &err) == 0, "%s", err.text);
    EACH (batch, get_member(whole, "batches")) {
        bool is_needed = false;
        EACH (key, get_member(batch, "trials"))
            is_needed |= get_member(needed, text_of(key)) != NULL;
        if (!is_needed)
            continue;
        EACH (key, get_member(batch, "trials"))
            set_member(needed, text_of(key), json_true());
        json_array_append(get_member(plan, "batches"), batch);
        write_evidence(folder, read_evidence(SECOND_RUN, get_text(batch, "id")));
    }
    EACH_MEMBER (key, trial, get_member(whole, "trials"))
        if (get_member(needed, key))
            json_object_set(get_member(plan, "trials"), key, trial);
    EACH (control, get_member(whole, "controls"))
        if (get_member(needed, get_text(control, "id")))
            json_array_append(get_member(plan, "controls"), control);
    scratch_json(FORMAT("%s/" PLAN_FILE, name), plan);
    return folder;
}

const char *hostile_run(void)
{
    const char *profile = scratch_json(
        "hostile.json", kept(pack_value("{s:i, s:s, s:{s:s}, s:{s:s}}", "format", 1, "extends",
                                        "bubblewrap/default", "settings", "extra", HOSTILE,
                                        "advice", "environment", HOSTILE)));
    return stored_run("hostile", FORMAT("'profile': ['%s'], " TWO_PAYLOADS, profile), "cred.env");
}

const char *small_policy(const char *keys)
{
    return scratch_json(
        "policy.json",
        parse(FORMAT("{'format': 1, 'gates': ['credentials'], 'separate_kernel': false%s}", keys)));
}

const char *approvals_policy(const char *keys)
{
    return scratch_json(
        "approvals.json",
        parse(
            FORMAT("{'format': 1, 'gates': ['approvals'], 'separate_kernel': false, 'require': [],"
                   " 'accept_not_applicable': ['allowed-host']%s}",
                   keys)));
}

const char *with_status(int status, struct outcome outcome)
{
    cr_assert(outcome.status == status, "exit status %d, not %d:\n%.3000s\n%.3000s", outcome.status,
              status, outcome.out, outcome.err);
    return FORMAT("%s%s", outcome.out, outcome.err);
}

void assert_follows_schema(const char *path, const char *schema)
{
    with_status(0, COMMAND("/usr/bin/python3", "-m", "jsonschema", "-i", path,
                           FORMAT(SOURCE_DIR "/%s.schema.json", schema)));
}
