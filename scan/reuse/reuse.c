#include "scan/reuse/reuse.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "results/folder/copy.h"
#include "results/folder/folder.h"
#include "results/folder/inputs.h"
#include "results/signing/attest.h"
#include "scan/reuse/basis.h"

#include <time.h>

#define TIME_FORMAT "%Y-%m-%dT%H:%M:%SZ"
/* Two machines' clocks may be this far apart. */
enum { DAY = 86400, CLOCK_SLACK = 600 };

static const char *why_unfinished(struct arena *arena, const struct review *review)
{
    const struct run_facts *run = &review->record->run;
    if (plan_is_partial(review->plan))
        return "it is only a shard";
    if (!run->complete)
        return "it is incomplete";
    if (run->failures.count)
        return arena_format(arena, "sandsieve failed in it: %s", FIRST(run->failures));
    FOR_EACH (result, review->record->controls)
        if (!result->passed)
            return arena_format(arena, "its control %s failed", result->control.id);
    return NULL;
}

/* A run that was itself reused keeps the time of the first, so reuse never makes one younger. */
static const char *why_stale(struct arena *arena, const struct plan *plan,
                             const struct policy *policy)
{
    struct tm made = {0};
    const char *rest = strptime(plan->created, TIME_FORMAT, &made);
    long long age = time(NULL) - timegm(&made);
    if (!rest || *rest || age < -CLOCK_SLACK)
        return arena_format(arena, "it is dated %.40s, which is no time in the past",
                            plan->created);
    return age > policy->retest_days * DAY
               ? arena_format(arena,
                              "it was measured on %.10s, and the policy's retest_days is %lld",
                              plan->created, policy->retest_days)
               : NULL;
}

/* Null if the run is fit to stand for any other. */
static const char *open_earlier(struct arena *arena, struct earlier_run *earlier,
                                const struct intended_run *intended)
{
    struct review *review = &earlier->review;
    struct error err;
    if (!is_folder(review->folder))
        return "there is no such folder";
    review->key = intended->key;
    if (review_open(review, all_checkers, &err) < 0)
        return arena_text(arena, err.text);
    if (!plan_is_scan(review->plan))
        return "it is no scan";
    if (review->release != release_current() || !review->plan->source)
        return "an older sandsieve made it";
    const char *why =
        text_or(why_unfinished(arena, review), why_stale(arena, review->plan, intended->policy));
    if (why)
        return why;
    /* A signature vouches for evidence, so it is not given to a stranger's. */
    if (intended->key && !attest_is_by(review->folder, intended->key))
        return "the key that is to sign this run did not sign it";
    if (!review->inputs)
        return "its " INPUTS_FILE " cannot be read";
    earlier->basis = folder_load(&review->arena, review->folder, BASIS_FILE, &basis_format, &err);
    return earlier->basis
               ? NULL
               : arena_format(arena, "it does not say which files it rests on: %s", err.text);
}

static const char *difference_in_words(const char *part)
{
    static const struct pair words[] = {
        {"options", "the options have changed"},
        {"scan", "the options have changed"},
        {"only_proofs", "the options have changed"},
        {"shard", "the options have changed"},
        {"setups", "the set-ups that are found have changed"},
        {"profiles", "a set-up has another image, value or option, or leaves out something else"},
    };
    for (size_t i = 0; i < COUNT(words); i++)
        if (text_equal(words[i].name, part))
            return words[i].text;
    return "the payloads or the --work commands have changed";
}

struct texts reuse_obstacles(struct earlier_run *earlier, const struct intended_run *intended)
{
    struct arena *arena = intended->scan->arena;
    const struct scan_source *now = intended->plan->source;
    const char *unfit = open_earlier(arena, earlier, intended);
    struct texts obstacles = {0};
    const struct plan *then = earlier->review.plan;
    if (!unfit && !text_equal(then->source->program, now->program))
        unfit = "another build of sandsieve made it";
    if (unfit) {
        APPEND(arena, obstacles, unfit);
        return obstacles;
    }
    obstacles = scan_changes_since(intended->scan, then);
    const char *part = obstacles.count ? NULL : plan_difference_but_project(then, intended->plan);
    if (part)
        APPEND(arena, obstacles, difference_in_words(part));
    else if (!obstacles.count)
        obstacles = basis_changes(intended->scan, then, earlier->review.folder, earlier->basis);
    if (!text_equal(then->source->accelerator, now->accelerator))
        APPEND(arena, obstacles,
               arena_format(arena, "the accelerator was asked for as %.20s, and now as %s",
                            then->source->accelerator, now->accelerator));
    return obstacles;
}

/* The payloads' programs are this machine's own, which the plans agree on. */
int reuse_store(const struct earlier_run *earlier, const struct intended_run *intended,
                const char *out, struct error *err)
{
    const struct review *review = &earlier->review;
    struct plan plan = *review->plan;
    plan.reused = &(struct reuse){intended->plan->created, intended->plan->source->commit};
    return folder_claim(out, err) < 0 || inputs_keep(out, intended->plan, err) < 0 ||
                   folder_store(out, INPUTS_FILE, &inputs_format, review->inputs, err) < 0 ||
                   folder_store(out, BASIS_FILE, &basis_format, earlier->basis, err) < 0 ||
                   folder_copy_evidence(review->folder, out, err) < 0
               ? -1
               : folder_store(out, PLAN_FILE, &plan_format, &plan, err);
}
