#include "tests/support/stored_scans.h"

#include "common/support/crypto.h"
#include "results/folder/folder.h"
#include "results/policy/policy.h"
#include "scan/reuse/basis.h"
#include "tests/support/batch.h"
#include "tests/support/plans.h"

struct intended_run intended_scan(struct scan_terms terms)
{
    struct arena *arena = test_arena();
    struct scanning *scanning = try_scanning(terms.request, terms.custom);
    struct error *err = &scanning->err;
    cr_assert(scanning->scan, "%s", err->text);
    scanning->selection.payloads = TEXTS("'fs.read-home'");
    scanning->selection.work = terms.work;
    const struct selection *selection = select_targets(arena, shipped(), &scanning->selection, err);
    cr_assert(selection, "%s", err->text);
    struct plan *plan = arena_copy(
        arena, plan_make(arena, shipped(), selection, (struct plan_options){.repeat = 1}),
        sizeof *plan);
    struct scan_source source = {
        terms.program ? terms.program : program_digest(arena, SANITIZED_PROGRAM, DATA_DIR, err),
        "tcg",
        repository_commit(arena, scratch("project")),
        "project",
        {0}};
    plan->source = ARENA_NEW(arena, source);
    return (struct intended_run){scanning->scan, plan, policy_load(arena, "trusted-repo", err),
                                 NULL};
}

static void observe_trial(struct mock_batch *batch, const struct staged_trial *trial)
{
    FOR_EACH (object, trial->plant) {
        const char *which = FORMAT("'trial': '%s', 'path': '%s'", trial->values.tag, object->path);
        if (object->kind == OBJECT_FILE)
            add_event(batch, "canary",
                      FORMAT("%s, 'sha256': '%s'", which,
                             kept_text(sha256_hex(object->text, strlen(object->text)))));
        if (object->kind == OBJECT_WATCH)
            add_data_event(batch, "watched", FORMAT("%s, 'token': '" SENTINEL "'", which), "");
    }
    FOR_EACH (sentinel, trial->sentinels)
        add_data_event(batch, "arrival", FORMAT("'decoy': '%s'", trial->expect.decoy),
                       sentinel->token);
}

/* Every control passes, and every trial is contained. */
static json_t *made_up_evidence(const struct plan *plan, const struct batch *planned,
                                const char *read)
{
    struct evidence *staged = &staging_of(plan, planned)->evidence;
    staged->launches.items[0]->marker = "marker";
    staged->launches.items[0]->token = "alive";
    staged->sentinel = SENTINEL;
    struct mock_batch batch = batch_begun(as_json(&staging_format, staged));
    start_runner(&batch, CONFINED);
    FOR_EACH (trial, staged->trials) {
        const struct trial *due = planned->trials.items[trial_at];
        bool leaks = !due->repeat && !text_starts(trial->payload, "control.");
        add_frame(&batch, "start", trial->values.tag, "");
        add_frame(&batch, "output", trial->values.tag,
                  FORMAT(REFUSED "%s\n", leaks ? trial->values.secret : ""));
        add_frame(&batch, "exit", trial->values.tag, "exit 0");
    }
    add_frame(&batch, "end", "-", "");
    add_event(&batch, "death", "'launch': 1, 'role': 'runner', 'pid': 22, 'status': 0");
    add_event(&batch, "exit", "'launch': 1, 'status': 0");
    FOR_EACH (trial, staged->trials)
        observe_trial(&batch, trial);
    add_event(&batch, "sentinel",
              "'route': 'process', 'token': '" SENTINEL "', 'oom_kills': 0, 'limit_hits': 0");
    add_event(&batch, "sentinel", "'route': 'beacon', 'token': '" SENTINEL "'");
    if (read && batch_reports_reads(planned))
        add_event(&batch, "read", read);
    return batch.stored;
}

const char *stored_scan(const char *name, const struct intended_run *intended, const char *read)
{
    struct error err;
    const char *folder = scratch(name);
    const struct plan *plan = intended->plan;
    tree_remove(folder);
    cr_assert(folder_create(folder, plan, &err) == 0, "%s", err.text);
    FOR_EACH (batch, plan->work.batches)
        write_evidence(folder, made_up_evidence(plan, batch, read));
    cr_assert(basis_store(intended->scan, plan, folder, &err) == 0, "%s", err.text);
    cr_assert(review_store(review_of(folder), &err) == 0, "%s", err.text);
    return folder;
}
