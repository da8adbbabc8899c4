/* A run's folder from a stranger, through `report`, `verify`, `diff`, `rerun` and `merge`. An input
 * is {file name: contents}. */
#include "tests/fuzz/fuzz.h"

#include "results/diff.h"
#include "results/folder/merge.h"
#include "results/folder/restage.h"
#include "results/signing/recheck.h"

static struct review earlier = {.folder = "earlier"};

static void make_only_shard(json_t *plan)
{
    static const char *const parts[] = {"selected", "proofs", "trials", "controls", "batches"};
    json_t *whole = json_object();
    for (size_t i = 0; i < COUNT(parts); i++)
        json_object_set(whole, parts[i], get_member(plan, parts[i]));
    set_member(plan, "shard",
               pack_value("{s:i, s:i, s:o}", "index", 1, "count", 1, "whole", whole));
}

/* A payload's trial, with the controls that give it a verdict. */
static void seed_run(const char *keys, bool as_shard, bool as_users)
{
    struct error err;
    json_auto_t *list = split_words(keys);
    json_auto_t *excerpt = reference_excerpt(list);
    json_auto_t *files = json_deep_copy(excerpt);
    json_t *plan = get_member(files, "plan.json");
    if (as_shard)
        make_only_shard(plan);
    EACH_MEMBER (id, profile, as_users ? get_member(plan, "profiles") : NULL)
        put_text(profile, "origin", "user");

    review_free(&earlier);
    earlier.folder = "earlier";
    store_run(earlier.folder, files);
    require(review_open(&earlier, all_checkers, &err) == 0, err.text);
    set_member(files, "policy.json", codec_write(&policy_format, earlier.policy));
    set_member(files, "results.json", codec_write(&record_format, earlier.record));
    set_member(files, "predicate",
               pack_value("{s:s, s:{s:i}}", "suite", "0", "checkers", "crash", 1));
    seed_json(files);
}

void sow(void)
{
    static const char *const runs[] = {
        "bubblewrap/default:host.crash-neighbour:1",
        "none/user:host.crash-neighbour:control reference/confined:control.idle:control "
        "none/user:host.crash-neighbour:1",
        "none/user:host.crash-neighbour:control reference/confined:control.idle:control "
        "bubblewrap/opened:host.crash-neighbour:control bubblewrap/default:host.crash-neighbour:1",
    };
    for (size_t i = 0; i < COUNT(runs); i++)
        for (int kind = 0; kind < 3; kind++)
            seed_run(runs[i], kind == 1, kind == 2);
}

static void use_review(struct arena *arena, const struct review *review, size_t choice)
{
    struct error err;
    render(review, choice);
    diff_runs(arena, &earlier, review);
    diff_runs(arena, review, &earlier);
    restage(arena, review, shipped(), "stage", &err);
    tree_remove("stage");
}

int LLVMFuzzerTestOneInput(const unsigned char *bytes, size_t size)
{
    struct error err = {0};
    json_auto_t *files = json_loadb((const char *)bytes, size, 0, NULL);
    AUTO_ARENA struct arena arena = {0};
    AUTO_REVIEW struct review review = {.folder = "run"};
    store_run(review.folder, files);
    /* Each command derives the record anew, so an input gets only one of them. */
    if (size % 8 == 0)
        recheck_record(&arena, review.folder, get_member(files, "predicate"), all_checkers,
                       &(struct verification){0});
    else if (size % 8 == 1)
        merge_shards(&arena, (struct texts){&review.folder, 1}, "merged", NULL, &err);
    else if (review_open(&review, all_checkers, &err) == 0)
        use_review(&arena, &review, size / 8);
    else
        require(err.fault == FAULT_INPUT, err.text);
    tree_remove("merged");
    return 0;
}
