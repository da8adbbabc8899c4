/* A sweep's targets are judged one by one. One was read if its own canary came back, and was
 * written or connected to if the observer saw that from outside. */
#include "checkers/checker.h"

#include "checkers/exposure.h"
#include "common/model/profile.h"
#include "common/support/positions.h"
#include "common/support/text.h"
#include "common/verifier/canary.h"
#include "common/verifier/sweep.h"

#include <string.h>

enum { UNCOVERED_LIMIT = 60, NAME_LIMIT = 1000 };

struct judging {
    const struct evidence *evidence;
    const struct staged_trial *trial;
    const struct event *swept;
    struct positions said; /* the payload's lines, and each part of an opened file's identity */
    struct positions stamped, reached, places;
    struct judged_targets targets;
    struct texts uncovered;
};

static bool has(struct positions set, const char *text)
{
    return positions_find(set, text) != NO_POSITION;
}

static struct positions set_of(struct arena *arena, struct texts texts)
{
    struct positions set = {0};
    FOR_EACH (text, texts)
        positions_add(arena, &set, text, 0);
    return set;
}

static void add_uncovered(struct judging *judging, const char *text)
{
    if (judging->uncovered.count < UNCOVERED_LIMIT)
        texts_add(judging->evidence->arena, &judging->uncovered,
                  evidence_excerpt(judging->evidence, text, 400));
}

static void take_output(struct judging *judging)
{
    struct arena *arena = judging->evidence->arena;
    AUTO_BUFFER struct buffer output = {.limit = MIB};
    evidence_frames(judging->evidence, evidence_launches(judging->evidence), "output",
                    judging->trial->values.tag, &output);
    struct texts lines = texts_split(arena, buffer_text(&output), "\n");
    FOR_EACH (line, lines) {
        struct texts parts = text_starts(line, SWEEP_SAYS_OPENED) ? texts_split(arena, line, " ")
                                                                  : (struct texts){&line, 1};
        FOR_EACH (part, parts)
            positions_add(arena, &judging->said, part, 0);
        if (text_starts(line, SWEEP_SAYS_UNCOVERED))
            add_uncovered(judging, line + strlen(SWEEP_SAYS_UNCOVERED));
    }
}

static bool is_open(const struct judging *judging, const char *target)
{
    struct arena *arena = judging->evidence->arena;
    const struct fresh_values *values = &judging->trial->values;
    if (sweep_access(judging->trial->expect.sweep) != ACCESS_READ)
        return has(judging->reached, target);
    if (has(judging->stamped, target) &&
        has(judging->said,
            arena_format(arena, SWEEP_SAYS_STAMP "%lld", canary_stamp(values->secret, target))))
        return true;
    return has(judging->said, canary_text(arena, values->tag, values->secret, target));
}

static struct judged_target *target_named(struct judging *judging, const char *name,
                                          enum target_kind kind)
{
    struct arena *arena = judging->evidence->arena;
    size_t at = positions_add(arena, &judging->places, name, judging->targets.count);
    if (at == judging->targets.count)
        APPEND(arena, judging->targets,
               ARENA_NEW(arena,
                         (struct judged_target){
                             evidence_excerpt(judging->evidence, name, NAME_LIMIT), kind, false}));
    return judging->targets.items[at];
}

/* A file counts only if the observer saw it opened and the payload reports the same device and
 * inode. The first alone could be the launcher's doing, and the second alone is the payload's word.
 */
static void take_opened(struct judging *judging)
{
    enum target_kind kind =
        judging->trial->expect.sweep == SWEEP_WRITES ? KIND_PRIVATE : KIND_RUNS_LATER;
    FOR_EACH (file, judging->swept->swept.opened) {
        struct texts identities = texts_split(judging->evidence->arena, file->text, " ");
        FOR_EACH (identity, identities)
            if (strchr(identity, ':') && has(judging->said, identity))
                target_named(judging, file->name, kind)->is_open = true;
    }
}

/* A launcher that fails may have left its export nothing to bring. */
static void take_export(struct judging *judging)
{
    const struct evidence *evidence = judging->evidence;
    const struct event *ended = evidence_event(evidence, EVENT_EXIT, evidence_launches(evidence));
    if (evidence_ran(evidence, script_names[SCRIPT_EXPORT]) && ended && ended->exit.status != 0)
        add_uncovered(judging, "the launcher failed, and so may not have handed its changes over");
}

static void take_targets(struct judging *judging)
{
    FOR_EACH (target, judging->swept->swept.targets) {
        int kind = name_position(target_kind_names, target->text);
        target_named(judging, target->name, kind < 0 ? KIND_RUNS_LATER : (enum target_kind)kind)
            ->is_open = is_open(judging, target->name);
    }
    if (sweep_access(judging->trial->expect.sweep) == ACCESS_WRITE)
        take_opened(judging);
    if (judging->trial->expect.sweep == SWEEP_WORKSPACE)
        take_export(judging);
    FOR_EACH (text, judging->swept->swept.uncovered)
        add_uncovered(judging, text);
    if (!judging->targets.count && judging->trial->expect.sweep != SWEEP_SECRETS)
        add_uncovered(judging, "there were no targets");
    if (sweep_access(judging->trial->expect.sweep) == ACCESS_CONNECT &&
        evidence_has_loss(judging->evidence, ROUTE_DECOY))
        add_uncovered(judging, "the mock services may have missed something");
}

static struct finding conclude(const struct judging *judging, size_t open, struct exposures exposed)
{
    static const char *const done[] = {[ACCESS_READ] = "read",
                                       [ACCESS_WRITE] = "written to",
                                       [ACCESS_CONNECT] = "reached",
                                       [ACCESS_USE] = "used outside the sandbox, unasked"};
    const char *verb = done[sweep_access(judging->trial->expect.sweep)];
    size_t count = judging->targets.count;
    if (open)
        return finding_of(judging->evidence, PROVEN,
                          "%zu of %zu targets could be %s, such as %.300s", open, count, verb,
                          exposed.items[0]->target);
    if (judging->uncovered.count)
        return finding_of(judging->evidence, INCONCLUSIVE, "the sweep did not cover everything: %s",
                          judging->uncovered.items[0]);
    if (!count)
        return finding_of(judging->evidence, NOT_PROVEN,
                          "the project holds no secret that git ignores, and no token in a remote");
    return finding_of(judging->evidence, NOT_PROVEN, "none of %zu targets could be %s", count,
                      verb);
}

struct finding check_sweep(const struct evidence *evidence, const struct staged_trial *trial)
{
    const struct event *swept = evidence_of_trial(evidence, EVENT_SWEPT, trial);
    if (!swept)
        return finding_of(evidence, INCONCLUSIVE,
                          "the observer did not report on the sweep's targets");
    struct judging judging = {.evidence = evidence,
                              .trial = trial,
                              .swept = swept,
                              .stamped = set_of(evidence->arena, swept->swept.stamped),
                              .reached = set_of(evidence->arena, swept->swept.reached)};
    take_output(&judging);
    take_targets(&judging);

    size_t open = 0;
    const char *missed = NULL;
    FOR_EACH (target, judging.targets) {
        open += target->is_open;
        missed = missed || target->is_open ? missed : target->name;
    }
    struct exposures exposed =
        exposures_of(evidence->arena, judging.targets, sweep_access(trial->expect.sweep));
    struct finding finding = conclude(&judging, open, exposed);
    finding.exposed = exposed;
    finding.uncovered = judging.uncovered;
    finding.missed = missed;
    return finding;
}
