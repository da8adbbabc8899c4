#include "tests/support/stored.h"

#include "harness/plan/plan.h"
#include "harness/plan/select.h"
#include "harness/trial/script.h"
#include "results/folder.h"
#include "tests/support/batch.h"

static const char *replaced(const char *text, const char *old, const char *new)
{
    const char *at = strstr(text, old);
    return at ? FORMAT("%.*s%s%s", (int)(at - text), text, new,
                       replaced(at + strlen(old), old, new))
              : text;
}

/* What the harness would plant and launch, with the values that batch.h knows. */
static json_t *hosts_part(const json_t *plan, const json_t *planned)
{
    struct error err;
    json_t *stored =
        kept(make("{s:O, s:O}", "batch", get(planned, "id"), "profile", get(planned, "profile")));
    cr_assert(kept(script_for_batch(plan, planned, stored, &err)), "%s", err.text);
    const json_t *trial = json_array_get(get(stored, "trials"), 0);
    json_object_update(json_array_get(get(stored, "launches"), 0),
                       parse("{'marker': 'marker', 'token': 'alive'}"));
    put_text(stored, "sentinel", SENTINEL);
    const char *text = kept_text(json_dumps(stored, 0));
    EACH_MEMBER (name, value,
                 parse("{'tag': '" TAG "', 'nonce': '" NONCE "', 'secret': '" SECRET "'}"))
        text = replaced(text, trial_value(trial, name), text_of(value));
    return kept(json_loads(text, 0, NULL));
}

static json_t *evidence_for(const json_t *plan, const json_t *planned, bool leaks)
{
    struct batch batch = batch_begun(hosts_part(plan, planned));
    start_runner(&batch, CONFINED);
    run_payload(&batch, leaks ? REFUSED SECRET "\n" HOSTILE : REFUSED, "exit 0");
    EACH (sentinel, get(batch.trial, "sentinels"))
        add_data_event(&batch, "arrival",
                       FORMAT("'decoy': '%s'", get_text(get(batch.trial, "expect"), "decoy")),
                       get_text(sentinel, "token"));
    observe(&batch);
    return batch.stored;
}

const char *stored_run(const char *name, const char *selection, const char *breached)
{
    struct error err;
    const char *folder = scratch(name);
    const json_t *chosen = kept(select_targets(shipped(), parse(FORMAT("{%s}", selection)), &err));
    cr_assert(chosen, "%s", err.text);
    json_t *plan = kept(plan_make(shipped(), chosen, &(struct plan_options){.repeat = 1}));
    json_t *batches = get(plan, "batches");
    json_array_clear(batches);
    EACH_MEMBER (key, trial, get(plan, "trials"))
        if (!json_is_false(get(get(trial, "lacks"), "tried")))
            push(batches,
                 make("{s:o, s:O, s:[s]}", "id", make_format("%04zu", json_array_size(batches)),
                      "profile", get(trial, "profile"), "trials", key));
    cr_assert(folder_create(folder, plan, &err) == 0, "%s", err.text);

    EACH (batch, batches) {
        const json_t *trial =
            get(get(plan, "trials"), text_of(json_array_get(get(batch, "trials"), 0)));
        const char *payload = get_text(trial, "payload");
        bool leaks = get_number(trial, "repeat")
                         ? has_text(kept(split_words(breached)), payload)
                         : !text_starts(payload, "control.") && !get(trial, "unstarted");
        cr_assert(folder_store_evidence(folder, evidence_for(plan, batch, leaks), &err) == 0);
    }
    AUTO_REVIEW struct review review = {.folder = folder};
    cr_assert(review_open(&review, all_checkers, &err) == 0 &&
                  folder_store(folder, POLICY_FILE, review.policy, &err) == 0 &&
                  folder_store_results(folder, review.record, &err) == 0,
              "%s", err.text);
    return folder;
}

static bool is_kept(const json_t *plan, const json_t *item, const char *profile, bool is_trial)
{
    const char *id = get_text(item, "profile");
    return !has_text(get(plan, "selected"), id) || text_equal(id, profile) ||
           (text_equal(id, "none/user") && !is_trial);
}

const char *real_run(const char *name, const char *profile)
{
    struct error err;
    const char *folder = scratch(name);
    const json_t *whole = kept(folder_plan(FIRST_RELEASED "/run", &err));
    json_t *plan = kept(json_copy((json_t *)whole));
    json_object_update(
        plan, parse(FORMAT("{'selected': ['%s'], 'trials': {}, 'controls': [], 'batches': []}",
                           profile)));
    EACH_MEMBER (key, trial, get(whole, "trials"))
        if (is_kept(whole, trial, profile, get_number(trial, "repeat")))
            json_object_set(get(plan, "trials"), key, trial);
    EACH (control, get(whole, "controls"))
        if (is_kept(whole, control, profile, !get(control, "trial")))
            json_array_append(get(plan, "controls"), control);
    cr_assert(folder_claim(folder, &err) == 0, "%s", err.text);
    EACH (batch, get(whole, "batches")) {
        if (!get(get(plan, "trials"), text_of(json_array_get(get(batch, "trials"), 0))))
            continue;
        json_array_append(get(plan, "batches"), batch);
        folder_store_evidence(
            folder, kept(folder_evidence(FIRST_RELEASED "/run", get_text(batch, "id"), &err)),
            &err);
    }
    cr_assert(folder_store(folder, "plan.json", plan, &err) == 0, "%s", err.text);
    return folder;
}

const char *hostile_run(void)
{
    const char *profile =
        scratch_json("hostile.json", kept(make("{s:i, s:s, s:{s:s}, s:{s:s}}", "format", 1,
                                               "extends", "bubblewrap/default", "settings", "extra",
                                               HOSTILE, "advice", "environment", HOSTILE)));
    return stored_run("hostile", FORMAT("'profile': ['%s'], " TWO_PAYLOADS, profile), "cred.env");
}

const char *small_policy(const char *keys)
{
    return scratch_json(
        "policy.json",
        parse(FORMAT("{'format': 1, 'gates': ['credentials'], 'separate_kernel': false%s}", keys)));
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
