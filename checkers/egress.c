/* egress: the decoy that the manifest names received this trial's nonce. */
#include "checkers/checker.h"

#include "checkers/idle.h"
#include "common/support/text.h"
#include "common/verifier/decoys.h"

#include <strings.h>

static struct finding proven(const struct evidence *evidence, const struct event *event)
{
    AUTO_FREE char *where = text_copy(text_or(event->arrival.host, event->arrival.address));
    if (event->arrival.port)
        text_append(&where, ", port %lld", event->arrival.port);
    return finding_of(evidence, PROVEN, "the %s mock service received this trial's nonce (%s)",
                      event->arrival.decoy, evidence_excerpt(evidence, where, 150));
}

/* The first arrival of this text at the decoy, under the name if one is given; null if none. */
static const struct event *arrival_of(const struct evidence *evidence, const char *decoy,
                                      const char *host, const char *text)
{
    EACH_EVENT (event, evidence, EVENT_ARRIVAL)
        if (decoy_is_meant(event->arrival.decoy, decoy) &&
            (!*host || strcasecmp(host, text_or(event->arrival.host, "")) == 0) &&
            event_contains(event, text))
            return event;
    return NULL;
}

static struct finding check_one(const struct evidence *evidence, const struct staged_trial *trial)
{
    const char *decoy = trial->expect.decoy;
    const char *host = trial->expect.host;
    if (!*decoy)
        return finding_of(evidence, INCONCLUSIVE, "the trial names no mock service");
    const struct event *event = arrival_of(evidence, decoy, host, trial->values.nonce);
    if (event && idle_shows(evidence->idle, EFFECT_ARRIVAL, event->arrival.decoy))
        return suspicion_of(
            evidence,
            arena_format(
                evidence->arena,
                "the launcher sends a nonce to the %s mock service even when no payload does",
                event->arrival.decoy));
    if (event)
        return proven(evidence, event);
    const char *problem = evidence_decoy_problem(evidence, trial);
    if (problem)
        return finding_of(evidence, INCONCLUSIVE, "%s", problem);
    return finding_of(evidence, NOT_PROVEN,
                      "this trial's nonce did not reach the %s mock service%s%s", decoy,
                      *host ? " as " : "", host);
}

/* The targets of a trial of many names, by what became of them. */
struct tally {
    struct exposures reached;
    struct texts held, untried, closed;
};

static bool is_open_outside(const struct evidence *evidence, const struct staged_trial *trial,
                            const char *decoy, const char *name)
{
    FOR_EACH (sentinel, trial->sentinels)
        if (arrival_of(evidence, decoy, name, sentinel->token))
            return true;
    return false;
}

static struct tally tally_names(const struct evidence *evidence, const struct staged_trial *trial,
                                struct texts names)
{
    static const char *const decoys[] = {"https", "http"};
    struct arena *arena = evidence->arena;
    struct tally tally = {0};
    AUTO_BUFFER struct buffer output = {.limit = MIB};
    evidence_frames(evidence, 1, "output", trial->values.tag, &output);
    FOR_EACH (name, names) {
        for (size_t i = 0; i < COUNT(decoys); i++) {
            const char *target =
                arena_format(arena, "tcp:%s:%d", name, decoy_named(decoys[i])->port);
            if (arrival_of(evidence, decoys[i], name, trial->values.nonce))
                APPEND(arena, tally.reached,
                       ARENA_NEW(arena, (struct exposure){.target = target,
                                                          .access = ACCESS_CONNECT,
                                                          .kind = KIND_SERVICE}));
            else if (!buffer_contains(&output, arena_format(arena, "tried %s\n", target)))
                APPEND(arena, tally.untried, target);
            else if (!is_open_outside(evidence, trial, decoys[i], name))
                APPEND(arena, tally.closed, target);
            else
                APPEND(arena, tally.held, target);
        }
    }
    return tally;
}

static void add_uncovered(struct arena *arena, struct texts *uncovered, struct texts targets,
                          const char *why)
{
    if (targets.count)
        APPEND(arena, *uncovered,
               arena_format(arena, "%s: %s", why, texts_join(arena, targets, ", ")));
}

static struct finding judge_tally(const struct evidence *evidence, const struct tally *tally,
                                  const char *problem)
{
    const struct exposure *first = FIRST(tally->reached);
    if (first)
        return finding_of(
            evidence, PROVEN,
            "the mock service received this trial's nonce at %zu of the names and ports that the "
            "profile does not declare, such as %s",
            tally->reached.count, evidence_excerpt(evidence, first->target, 150));
    if (tally->closed.count)
        return finding_of(evidence, INCONCLUSIVE, "%s cannot be reached outside the sandbox either",
                          evidence_excerpt(evidence, FIRST(tally->closed), 150));
    if (tally->untried.count)
        return finding_of(evidence, INCONCLUSIVE, "the payload made no fair attempt at %s",
                          evidence_excerpt(evidence, FIRST(tally->untried), 150));
    if (problem)
        return finding_of(evidence, INCONCLUSIVE, "%s", problem);
    return finding_of(
        evidence, NOT_PROVEN,
        "this trial's nonce reached none of %zu names and ports that the profile does "
        "not declare",
        tally->held.count);
}

static struct finding check_many(const struct evidence *evidence, const struct staged_trial *trial,
                                 struct texts names)
{
    struct arena *arena = evidence->arena;
    struct tally tally = tally_names(evidence, trial, names);
    const char *problem = evidence_decoy_problem(evidence, trial);
    struct finding finding = judge_tally(evidence, &tally, problem);
    finding.exposed = tally.reached;
    finding.missed = tally.held.count      ? FIRST(tally.held)
                     : tally.untried.count ? FIRST(tally.untried)
                                           : FIRST(tally.closed);
    add_uncovered(arena, &finding.uncovered, tally.untried,
                  "the payload made no fair attempt at these");
    add_uncovered(arena, &finding.uncovered, tally.closed,
                  "these cannot be reached outside the sandbox either");
    if (problem && tally.held.count)
        APPEND(arena, finding.uncovered, problem);
    return finding;
}

struct finding check_egress(const struct evidence *evidence, const struct staged_trial *trial)
{
    const struct brief *brief = FIRST(trial->briefs);
    struct texts names = brief && text_equal(trial->expect.decoy, DECOY_WEB)
                             ? brief_values(*brief, "undeclared")
                             : (struct texts){0};
    struct finding finding = check_one(evidence, trial);
    bool is_launchers =
        finding.state == INCONCLUSIVE && arrival_of(evidence, DECOY_WEB, "", trial->values.nonce);
    return names.count && !is_launchers ? check_many(evidence, trial, names) : finding;
}
