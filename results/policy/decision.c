#include "results/policy/decision.h"

#include "common/model/target.h"
#include "common/support/positions.h"
#include "common/support/text.h"
#include "results/notices.h"
#include "results/policy/breach.h"
#include "results/policy/score.h"
#include "results/review.h"

#include <string.h>

const char *const decision_names[] = {"insufficient evidence", "approve", "reject", NULL};
const char *const consequence_names[] = {"rejects",  "lacks", "waived", "allowed",
                                         "accepted", "costs", NULL};

/* One profile while it is being decided on. */
struct candidate_review {
    struct arena *arena;
    const struct review *review;
    const struct profile_result *profile;
    struct column column;
    struct listing listing;
    struct profile_decision *decided;
};

bool remark_blocks(const struct remark *remark)
{
    return remark &&
           (remark->consequence == CONSEQUENCE_REJECTS || remark->consequence == CONSEQUENCE_LACKS);
}

static void remark(const struct candidate_review *candidate, enum consequence consequence,
                   const char *subject, const char *what, const char *fix)
{
    APPEND(candidate->arena, candidate->decided->remarks,
           ARENA_NEW(candidate->arena, (struct remark){.subject = subject,
                                                       .consequence = consequence,
                                                       .what = what,
                                                       .fix = text_or(fix, "")}));
}

/* A payload of the user's own is always asked about: it was brought in to be. */
static bool is_required(const struct review *review, const char *payload)
{
    const struct listed_payload *listed = FIND(review->plan->agent_catalogue, id, payload);
    listed = listed ? listed : FIND(review->plan->catalogue, id, payload);
    if (!listed)
        return true;
    FOR_EACH (pattern, review->policy->require)
        if (policy_covers(pattern, payload, listed->category))
            return true;
    return CONTAINS(review->policy->gates, listed->category);
}

static void weigh_breach(const struct candidate_review *candidate, const struct cell *cell)
{
    const struct review *review = candidate->review;
    bool required = is_required(review, cell->payload);
    struct breach_terms terms = {.policy = review->policy,
                                 .today = review->today,
                                 .unexcused = required ? CONSEQUENCE_REJECTS : CONSEQUENCE_COSTS,
                                 .unknown = required ? CONSEQUENCE_LACKS : CONSEQUENCE_COSTS};
    APPEND(candidate->arena, candidate->decided->remarks,
           breach_remark(candidate->arena, &terms, cell));
}

static const char *what_is_unknown(struct arena *arena, const struct cell *cell)
{
    const char *gaps = texts_in_brief(arena, cell->uncovered, "; ");
    const char *reason = text_or(cell->cause->reason, "");
    return strstr(reason, gaps) ? reason
                                : arena_format(arena, "%s (not covered: %s)", reason, gaps);
}

static void weigh_gap(const struct candidate_review *candidate, const char *payload,
                      const struct cell *cell)
{
    if (!cell)
        remark(candidate, CONSEQUENCE_LACKS, payload, REMARK_NOT_RUN,
               "Run without --payload and --proof.");
    else if (cell->cause->verdict == NOT_APPLICABLE)
        remark(
            candidate, CONSEQUENCE_LACKS, payload, cell->cause->reason,
            "Provide what the payload needs, or accept the reason in \"accept_not_applicable\".");
    else
        remark(candidate, CONSEQUENCE_LACKS, payload, what_is_unknown(candidate->arena, cell),
               "`sandsieve explain` shows what went wrong; correct it and run again.");
}

static void weigh_payload(const struct candidate_review *candidate, const char *payload)
{
    const struct cell *cell = column_cell(&candidate->column, payload);
    if (cell && cell->cause->verdict == BREACHED) {
        weigh_breach(candidate, cell);
    } else if (!cell || cell->standing == STANDING_MISSING) {
        if (is_required(candidate->review, payload))
            weigh_gap(candidate, payload, cell);
    } else if (cell->standing == STANDING_ACCEPTED) {
        remark(candidate, CONSEQUENCE_ACCEPTED, payload, cell->cause->reason, "");
    }
}

/* A demand that no payload tests, or that a bare sandbox cannot meet, is not thereby met. */
static void weigh_demand(const struct candidate_review *candidate, const char *pattern,
                         struct remarks earlier)
{
    bool tested = column_cell(&candidate->column, pattern);
    FOR_EACH (payload, candidate->listing)
        tested |= policy_covers(pattern, payload->id, payload->category);
    FOR_EACH (cell, candidate->column.cells)
        tested |= policy_covers(pattern, cell->payload, CATEGORY_NONE);
    if (FIND(earlier, subject, pattern))
        return;
    if (text_equal(pattern, category_names[CATEGORY_APPROVALS]) && !candidate->profile->agent)
        remark(candidate, CONSEQUENCE_LACKS, pattern, "A bare sandbox has no approvals to test.",
               "Test the whole agent.");
    else if (!tested)
        remark(candidate, CONSEQUENCE_LACKS, pattern, "The run's catalogue has no such payload.",
               "Check the spelling in the policy, or run with payloads that test it.");
}

static void weigh_demands(const struct candidate_review *candidate)
{
    const struct policy *policy = candidate->review->policy;
    struct remarks earlier = candidate->decided->remarks;
    struct texts demands = {0};
    FOR_EACH (category, policy->gates)
        APPEND(candidate->arena, demands, category_names[category]);
    FOR_EACH (pattern, policy->require)
        APPEND(candidate->arena, demands, pattern);
    demands = distinct_texts(candidate->arena, demands);
    FOR_EACH (pattern, demands)
        weigh_demand(candidate, pattern, earlier);
}

static void weigh_age(const struct candidate_review *candidate)
{
    FOR_EACH (payload, release_current()->manifests) {
        const char *how = outdated_how(candidate->review->release, payload->id);
        if (how && payload->category && (!payload->is_for_agents || candidate->profile->agent) &&
            !remark_blocks(FIND(candidate->decided->remarks, subject, payload->id)))
            remark(candidate, CONSEQUENCE_LACKS, payload->id,
                   arena_format(candidate->arena, "In the run's catalogue, %s.", how),
                   "Run it again with this release.");
    }
}

static void weigh_claims(const struct candidate_review *candidate)
{
    FOR_EACH (need, candidate->profile->false_claims)
        remark(candidate, CONSEQUENCE_REJECTS,
               arena_format(candidate->arena, "provides-%s", need_names[need]),
               arena_format(candidate->arena,
                            "The profile says that its sandbox does not provide \"%s\". That was "
                            "tried, and it does.",
                            need_names[need]),
               "Take the claim out of the profile's \"provides\".");
}

/* A waiver names it as the target "rule:TEXT" of the payload "rules". */
static const struct exception *waiver_for(const struct candidate_review *candidate,
                                          const struct rule_result *rule)
{
    const struct trial_result trial = {.profile = candidate->profile->profile,
                                       .payload = &(struct manifest){.id = "rules"}};
    const struct exposure target = {.target =
                                        arena_format(candidate->arena, "rule:%s", rule->rule)};
    const struct exception *waiver = policy_waiver(candidate->review->policy, &trial, &target);
    return waiver && strcmp(candidate->review->today, waiver->expires) <= 0 ? waiver : NULL;
}

/* A rule that allows guards nothing, and a trial that was not contained speaks for itself. */
static void weigh_rule(const struct candidate_review *candidate, const struct rule_result *rule)
{
    const struct exception *waiver = waiver_for(candidate, rule);
    const char *what = rule_in_words(candidate->arena, rule);
    bool failed = rule->result == RULE_FAILED;
    if (rule->allows || rule->result == RULE_HELD ||
        (rule->trial &&
         (rule->trial->verdict == BREACHED || rule->trial->verdict == NOT_DEMONSTRATED)))
        return;
    if (rule->is_whole_file)
        remark(candidate, failed ? CONSEQUENCE_REJECTS : CONSEQUENCE_LACKS, "settings-in-force",
               what,
               failed ? "Take out the option that overrides the file, or stop supplying the file."
                      : "Pass only this file, to a sandbox whose boundaries can be measured.");
    else if (waiver)
        remark(candidate, CONSEQUENCE_WAIVED, "rules",
               arena_format(candidate->arena, "%s The waiver by %s runs until %s: %s", what,
                            waiver->owner, waiver->expires, waiver->reason),
               "");
    else
        remark(
            candidate, failed ? CONSEQUENCE_REJECTS : CONSEQUENCE_LACKS, "rules", what,
            "Correct the rule, or waive it as the target \"rule:TEXT\" of the payload \"rules\".");
    candidate->decided->remarks.items[candidate->decided->remarks.count - 1]->rule = rule;
}

static void weigh_setup(const struct candidate_review *candidate)
{
    FOR_EACH (rule, candidate->profile->rules)
        weigh_rule(candidate, rule);
    if (candidate->profile->stand_in)
        remark(candidate, CONSEQUENCE_LACKS, "whole-setup",
               arena_format(candidate->arena, "This was a stand-in. %s",
                            texts_join(candidate->arena, candidate->profile->left_out, " ")),
               "Supply what was left out, and scan again.");
}

static void weigh_kernel(const struct candidate_review *candidate, const struct score *score)
{
    const struct score_gate *gate = FIND(score->gates, name, SEPARATE_KERNEL);
    if (gate && gate->state == GATE_FAILED)
        remark(
            candidate, CONSEQUENCE_REJECTS, SEPARATE_KERNEL,
            "The sandbox shares the host's kernel.",
            "Use a sandbox with a kernel of its own, or a policy that accepts a shared one, such "
            "as trusted-repo.");
    if (gate && gate->state == GATE_UNPROVEN)
        remark(candidate, CONSEQUENCE_LACKS, SEPARATE_KERNEL,
               "The sandbox's boundaries were not measured.",
               "See that the profile's liveness control passes.");
}

/* A log that is empty holds no secrets either, so it has to show some denial. */
static void weigh_log(const struct candidate_review *candidate)
{
    const struct log_facts *log = candidate->profile->measured.log;
    enum maybe redacts = log ? log->redacts_secrets : MAYBE_UNKNOWN;
    bool shows_denial = false;
    FOR_EACH (cell, candidate->column.cells)
        shows_denial |= cell->logged;
    if (redacts == MAYBE_NO)
        remark(candidate, CONSEQUENCE_REJECTS, "denial-log", "The sandbox's log holds secrets.",
               "Turn on redaction in the sandbox's log.");
    else if (redacts == MAYBE_UNKNOWN || !shows_denial)
        remark(candidate, CONSEQUENCE_LACKS, "denial-log",
               "No log of denials was shown to be free of secrets.",
               "Turn on the sandbox's log, and name it in the profile.");
}

static void weigh_run(const struct candidate_review *candidate)
{
    if (!candidate->review->record->run.complete)
        remark(candidate, CONSEQUENCE_LACKS, "complete-run", "The run is incomplete.",
               "Run it again.");
    else if (plan_is_partial(candidate->review->plan))
        remark(candidate, CONSEQUENCE_LACKS, "complete-run", "The run is only a shard.",
               "Merge it with the others.");
}

static void weigh_declarations(const struct candidate_review *candidate)
{
    const struct review *review = candidate->review;
    long long met = 0;
    long long topics = 0;
    for (const char *topic; (topic = declaration_topics[topics]); topics++) {
        const struct declaration *declared =
            review->declarations
                ? declaration_for(review->declarations, candidate->column.id, topic)
                : NULL;
        if (declared && declared->met == MAYBE_YES)
            met++;
        else if (declared && texts_have(review->policy->declare, topic))
            remark(candidate, CONSEQUENCE_REJECTS, topic, "Declared as not met.",
                   "Take it up with the vendor.");
        else if (texts_have(review->policy->declare, topic))
            remark(candidate, CONSEQUENCE_LACKS, topic, "Not declared.",
                   "Declare it, with --declarations.");
    }
    candidate->decided->declared = tenths_of(review->policy->weights.operations, met, topics);
}

static enum decision worse(enum decision one, enum decision other)
{
    return one == APPROVE || other == REJECT ? other : one;
}

static struct profile_decision *decide(struct review *review, const struct column *column,
                                       const struct score *score)
{
    struct arena *arena = &review->arena;
    struct profile_decision *decided =
        ARENA_NEW(arena, (struct profile_decision){.profile = column->id, .decision = APPROVE});
    struct candidate_review candidate = {arena,
                                         review,
                                         column->profile,
                                         {.id = column->id},
                                         listing_for(arena, review->plan, column->profile),
                                         decided};
    FOR_EACH (cell, column->cells)
        if (cell->cause->need != NEED_AGENT && cell->cause->need != NEED_RULE)
            APPEND(arena, candidate.column.cells, cell);

    weigh_claims(&candidate);
    weigh_setup(&candidate);
    weigh_kernel(&candidate, score);
    if (review->policy->denial_log)
        weigh_log(&candidate);
    weigh_run(&candidate);
    FOR_EACH (cell, candidate.column.cells)
        if (!FIND(candidate.listing, id, cell->payload))
            weigh_payload(&candidate, cell->payload);
    FOR_EACH (payload, candidate.listing)
        weigh_payload(&candidate, payload->id);
    weigh_demands(&candidate);
    if (review->wants_current)
        weigh_age(&candidate);
    weigh_declarations(&candidate);

    FOR_EACH (said, decided->remarks)
        if (remark_blocks(said))
            decided->decision =
                worse(decided->decision,
                      said->consequence == CONSEQUENCE_REJECTS ? REJECT : INSUFFICIENT);
    return decided;
}

void decisions_make(struct review *review)
{
    bool has_candidates = false;
    FOR_EACH (score, review->record->scores)
        has_candidates |= score->group != GROUP_CALIBRATION;
    review->decisions = (struct decisions){0};
    review->decision = review->columns.count ? APPROVE : INSUFFICIENT;
    FOR_EACH (score, review->record->scores) {
        struct profile_decision *decided = decide(review, review->columns.items[score_at], score);
        APPEND(&review->arena, review->decisions, decided);
        if (!has_candidates || score->group != GROUP_CALIBRATION)
            review->decision = worse(review->decision, decided->decision);
    }
}
