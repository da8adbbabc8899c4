#include "results/audit/audit.h"

#include "common/catalogue/filling.h"
#include "common/formats/formats.h"
#include "common/support/text.h"

#include <stdlib.h>
#include <string.h>

enum { TAG_DIGITS = 12, VALUE_DIGITS = 32 };

/* A value that is empty, or that two things share, would be found where it never went. */
static bool are_fresh(const struct fresh_values *values)
{
    return strlen(values->tag) == TAG_DIGITS && strlen(values->nonce) == VALUE_DIGITS &&
           strlen(values->secret) == VALUE_DIGITS && strlen(values->token) == VALUE_DIGITS &&
           !text_equal(values->nonce, values->secret);
}

static bool has_objects_of(const struct staged_trial *trial, const struct manifest *filled)
{
    if (trial->plant.count != filled->plant.count)
        return false;
    FOR_EACH (object, filled->plant)
        if (!codec_equal(&object_format, object, trial->plant.items[object_at]))
            return false;
    return codec_equal(&expectation_format, &trial->expect, &filled->expect);
}

static bool has_briefs_of(struct arena *arena, const struct staged_trial *trial,
                          const struct manifest *filled)
{
    size_t count = 0;
    FOR_EACH (step, filled->steps)
        if (step_starts_sandbox(step) &&
            (count == trial->briefs.count ||
             !codec_equal(&brief_format, trial->briefs.items[count++],
                          filling_brief(arena, filled, step, &trial->values))))
            return false;
    return count == trial->briefs.count;
}

/* The name of the part in which the trial is not what its manifest comes to, or null. */
static const char *trial_difference(struct arena *arena, const struct staged_trial *trial,
                                    const struct manifest *filled)
{
    if (!text_equal(trial->payload, trial->planned->payload->id))
        return "payload";
    if (!text_equal(trial->program, filled->executable.sha256) ||
        trial->without_program != trial->planned->without_program)
        return "program";
    if (!are_fresh(&trial->values))
        return "values";
    if (!has_objects_of(trial, filled))
        return "objects";
    return has_briefs_of(arena, trial, filled) ? NULL : "briefs";
}

static const char *launch_difference(const struct launch *launch, const struct launch *due)
{
    if (!launch || !text_equal(launch->command, due->command))
        return "command";
    if (launch->user != due->user)
        return "user";
    return text_equal(launch->workspace, due->workspace) ? NULL : "workspace";
}

/* The trials of a batch share their steps, and only its first launch is granted a credential. */
static int check_launches(const struct profile *profile, const struct manifest *filled,
                          const struct evidence *evidence, struct error *err)
{
    if (evidence->branch < 0)
        return fail_input(err, "its number among the branches is negative");
    if (evidence->granted && !evidence->branch)
        return fail_input(err, "it was granted another batch's credential, and shared no launch");
    size_t count = 0;
    bool grants = evidence->granted;
    FOR_EACH (trial, evidence->trials)
        grants |= objects_find(trial->plant, OBJECT_GRANT) != NULL;
    FOR_EACH (step, filled->steps) {
        if (!step_starts_sandbox(step))
            continue;
        const struct launch *launch =
            count < evidence->launches.count ? evidence->launches.items[count] : NULL;
        const char *part = launch_difference(
            launch, filling_launch(evidence->arena, profile, step, grants && !count));
        if (part)
            return fail_input(err, "its launch had another %s than the plan's profile %.80s gives",
                              part, profile->id);
        if (!launch->talk != !profile->agent)
            return fail_input(err, "it and the plan disagree on whether %.80s is an agent",
                              profile->id);
        count++;
    }
    return count == evidence->launches.count
               ? 0
               : fail_input(err, "it has more launches than the plan");
}

/* 0007.003 is the third trial of batch 0007, run again alone. */
static struct trials trials_due(const struct batch *batch, const char *id)
{
    const char *dot = strchr(id, '.');
    if (!dot)
        return batch->trials;
    size_t at = strtoul(dot + 1, NULL, 10) - 1;
    return at < batch->trials.count ? (struct trials){batch->trials.items + at, 1}
                                    : (struct trials){0};
}

int audit_evidence(const struct plan *plan, const struct batch *batch, struct evidence *evidence,
                   struct error *err)
{
    if (!text_equal(evidence->profile, batch->profile->id) ||
        catalogue_version_of(evidence->catalogue_version) !=
            catalogue_version_of(plan->catalogue_version))
        return fail_input(err, "the plan has no such batch");
    if (evidence->first[EVENT_UPLINK] && !plan_has_way_out(plan, batch->profile))
        return fail_input(err, "it had an uplink, and the plan names none");
    struct trials due = trials_due(batch, evidence->batch);
    if (due.count != evidence->trials.count)
        return fail_input(err, "it has %zu trials, and the plan gives it %zu",
                          evidence->trials.count, due.count);
    FOR_EACH (planned, due) {
        struct staged_trial *trial = evidence->trials.items[planned_at];
        if (!text_equal(trial->key, planned->key))
            return fail_input(err, "it has another trial in place of %.200s", planned->key);
        trial->planned = planned;
        const struct manifest *filled = filling_manifest(evidence->arena, planned->payload,
                                                         batch->profile, &trial->values, err);
        if (!filled)
            return fail_within(err, "its trial %.200s", planned->key);
        const char *part = trial_difference(evidence->arena, trial, filled);
        if (part)
            return fail_input(err, "its trial %.200s differs from the plan's in its %s",
                              planned->key, part);
        if (!planned_at && check_launches(batch->profile, filled, evidence, err) < 0)
            return -1;
    }
    return 0;
}
