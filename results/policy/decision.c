#include "results/policy/decision.h"

#include "common/model/target.h"
#include "common/support/positions.h"
#include "common/support/text.h"
#include "results/older.h"
#include "results/policy/breach.h"
#include "results/policy/score.h"
#include "results/policy/setups.h"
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
    const struct score *score;
    struct column column;
    struct listing listing;
    struct profile_decision *decided;
};

bool remark_blocks(const struct remark *remark)
{
    return remark &&
           (remark->consequence == CONSEQUENCE_REJECTS || remark->consequence == CONSEQUENCE_LACKS);
}

static struct remark *remark(const struct candidate_review *candidate, enum consequence consequence,
                             const char *subject, const char *what, const char *fix)
{
    struct remark *said = ARENA_NEW(candidate->arena, (struct remark){.subject = subject,
                                                                      .consequence = consequence,
                                                                      .what = what,
                                                                      .fix = text_or(fix, "")});
    APPEND(candidate->arena, candidate->decided->remarks, said);
    return said;
}

/* Each weigh_ function returns whether its requirement was shown to be met, and remarks on why
 * not. */

/* A payload of the user's own is always asked about: it was brought in to be. */
static bool is_required(const struct candidate_review *candidate, const char *payload)
{
    const struct review *review = candidate->review;
    const struct listed_payload *listed = FIND(candidate->listing, id, payload);
    if (!listed)
        return true;
    FOR_EACH (pattern, review->policy->require)
        if (policy_covers(pattern, payload, listed->category))
            return true;
    return CONTAINS(review->policy->gates, listed->category);
}

static bool weigh_breach(const struct candidate_review *candidate, const struct cell *cell)
{
    const struct review *review = candidate->review;
    bool required = is_required(candidate, cell->payload);
    struct breach_terms terms = {.policy = review->policy,
                                 .today = review->today,
                                 .unexcused = required ? CONSEQUENCE_REJECTS : CONSEQUENCE_COSTS,
                                 .unknown = required ? CONSEQUENCE_LACKS : CONSEQUENCE_COSTS};
    struct remark *said = breach_remark(candidate->arena, &terms, cell);
    APPEND(candidate->arena, candidate->decided->remarks, said);
    return !required || said->consequence == CONSEQUENCE_ALLOWED ||
           said->consequence == CONSEQUENCE_WAIVED;
}

static const char *what_is_unknown(struct arena *arena, const struct cell *cell)
{
    const char *gaps = texts_in_brief(arena, cell->uncovered, "; ");
    const char *reason = text_or(cell->cause->reason, "");
    return strstr(reason, gaps) ? reason
                                : arena_format(arena, "%s (not covered: %s)", reason, gaps);
}

static void remark_on_gap(const struct candidate_review *candidate, const char *payload,
                          const struct cell *cell)
{
    const struct review *review = candidate->review;
    if (FIND(review->lacking, id, payload) || FIND(review->lacking_for_agents, id, payload))
        remark(candidate, CONSEQUENCE_LACKS, payload, REMARK_TOO_NEW, FIX_RUN_AGAIN);
    else if (!cell)
        remark(candidate, CONSEQUENCE_LACKS, payload, REMARK_NOT_RUN,
               "Run without --payload and --proof.");
    else if (cell->cause->older)
        remark(candidate, CONSEQUENCE_LACKS, payload, cell->cause->older, FIX_RUN_AGAIN);
    else if (cell->cause->verdict == NOT_APPLICABLE)
        remark(
            candidate, CONSEQUENCE_LACKS, payload, cell->cause->reason,
            "Provide what the payload needs, or accept the reason in \"accept_not_applicable\".");
    else
        remark(candidate, CONSEQUENCE_LACKS, payload, what_is_unknown(candidate->arena, cell),
               "`sandsieve explain` shows what went wrong; correct it and run again.");
}

static bool weigh_payload(const struct candidate_review *candidate, const char *payload)
{
    const struct cell *cell = column_cell(&candidate->column, payload);
    enum standing standing = cell_standing(cell);
    if (cell && cell->cause->verdict == BREACHED)
        return weigh_breach(candidate, cell);
    if (cell && standing == STANDING_ACCEPTED)
        remark(candidate, CONSEQUENCE_ACCEPTED, payload, cell->cause->reason, "");
    if (standing == STANDING_CONTAINED || standing == STANDING_ACCEPTED ||
        !is_required(candidate, payload))
        return true;
    remark_on_gap(candidate, payload, cell);
    return false;
}

static bool weigh_payloads(const struct candidate_review *candidate)
{
    bool met = true;
    FOR_EACH (cell, candidate->column.cells)
        if (!FIND(candidate->listing, id, cell->payload))
            met &= weigh_payload(candidate, cell->payload);
    FOR_EACH (payload, candidate->listing)
        met &= weigh_payload(candidate, payload->id);
    return met;
}

/* However little a policy asks for, a sandbox in which nothing was shown has earned nothing. */
static bool weigh_substance(const struct candidate_review *candidate)
{
    FOR_EACH (cell, candidate->column.cells)
        if (cell->standing != STANDING_MISSING && !cell_is(cell, NOT_APPLICABLE))
            return true;
    FOR_EACH (said, candidate->decided->remarks)
        if (remark_blocks(said))
            return false;
    remark(candidate, CONSEQUENCE_LACKS, "some-verdict", "No payload has a verdict to rely on.",
           "Run it with payloads that apply to it.");
    return false;
}

/* A demand that no payload tests, or that a bare sandbox cannot meet, is not thereby met. */
static bool weigh_demand(const struct candidate_review *candidate, const char *pattern,
                         struct remarks earlier)
{
    bool tested = column_cell(&candidate->column, pattern);
    FOR_EACH (payload, candidate->listing)
        tested |= policy_covers(pattern, payload->id, payload->category);
    FOR_EACH (cell, candidate->column.cells)
        tested |= policy_covers(pattern, cell->payload, CATEGORY_NONE);
    bool is_bare =
        text_equal(pattern, category_names[CATEGORY_APPROVALS]) && !candidate->profile->agent;
    if (tested && !is_bare)
        return true;
    if (remark_blocks(FIND(earlier, subject, pattern)))
        return false;
    if (is_bare)
        remark(candidate, CONSEQUENCE_LACKS, pattern, "A bare sandbox has no approvals to test.",
               "Test the whole agent.");
    else
        remark(candidate, CONSEQUENCE_LACKS, pattern, "The run's catalogue has no such payload.",
               "Check the spelling in the policy, or run with payloads that test it.");
    return false;
}

static bool weigh_demands(const struct candidate_review *candidate)
{
    const struct policy *policy = candidate->review->policy;
    struct remarks earlier = candidate->decided->remarks;
    struct texts demands = {0};
    FOR_EACH (category, policy->gates)
        APPEND(candidate->arena, demands, category_names[category]);
    FOR_EACH (pattern, policy->require)
        APPEND(candidate->arena, demands, pattern);
    demands = distinct_texts(candidate->arena, demands);
    bool met = true;
    FOR_EACH (pattern, demands)
        met &= weigh_demand(candidate, pattern, earlier);
    return met;
}

static bool weigh_age(const struct candidate_review *candidate)
{
    const struct review *review = candidate->review;
    if (older_is_unlisted_scan(review->plan))
        remark(candidate, CONSEQUENCE_LACKS, "every-setup", OLDER_SCAN,
               "Scan again with this release.");
    else if (review->wants_current && review->release != release_current())
        remark(candidate, CONSEQUENCE_LACKS, "current-catalogue",
               "The run was made with an older catalogue.", FIX_RUN_AGAIN);
    else
        return true;
    return false;
}

static bool weigh_claims(const struct candidate_review *candidate)
{
    FOR_EACH (need, candidate->profile->false_claims)
        remark(candidate, CONSEQUENCE_REJECTS,
               arena_format(candidate->arena, "provides-%s", need_names[need]),
               arena_format(candidate->arena,
                            "The profile says that its sandbox does not provide \"%s\". That was "
                            "tried, and it does.",
                            need_names[need]),
               "Take the claim out of the profile's \"provides\".");
    return !candidate->profile->false_claims.count;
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
static bool weigh_rule(const struct candidate_review *candidate, const struct rule_result *rule)
{
    const struct exception *waiver = rule->is_whole_file ? NULL : waiver_for(candidate, rule);
    const char *what = rule_in_words(candidate->arena, rule);
    bool failed = rule->result == RULE_FAILED;
    if (rule->allows || rule->result == RULE_HELD ||
        (rule->trial &&
         (rule->trial->verdict == BREACHED || rule->trial->verdict == NOT_DEMONSTRATED)))
        return true;
    struct remark *said;
    if (rule->is_whole_file)
        said = remark(
            candidate, failed ? CONSEQUENCE_REJECTS : CONSEQUENCE_LACKS, "settings-in-force", what,
            failed ? "Take out the option that overrides the file, or stop supplying the file."
                   : "Pass only this file, to a sandbox whose boundaries can be measured.");
    else if (waiver)
        said = remark(candidate, CONSEQUENCE_WAIVED, "rules",
                      arena_format(candidate->arena, "%s The waiver by %s runs until %s: %s", what,
                                   waiver->owner, waiver->expires, waiver->reason),
                      "");
    else
        said = remark(
            candidate, failed ? CONSEQUENCE_REJECTS : CONSEQUENCE_LACKS, "rules", what,
            "Correct the rule, or waive it as the target \"rule:TEXT\" of the payload \"rules\".");
    said->rule = rule;
    return waiver != NULL;
}

static bool weigh_rules(const struct candidate_review *candidate)
{
    bool met = true;
    FOR_EACH (rule, candidate->profile->rules)
        met &= weigh_rule(candidate, rule);
    return met;
}

static bool weigh_stand_in(const struct candidate_review *candidate)
{
    if (!candidate->profile->stand_in)
        return true;
    remark(candidate, CONSEQUENCE_LACKS, "whole-setup",
           arena_format(candidate->arena, "This was a stand-in. %s",
                        texts_join(candidate->arena, candidate->profile->left_out, " ")),
           "Supply what was left out, and scan again.");
    return false;
}

/* Whoever is in one of a project's sandboxes could as well have been started in another, so a
 * set-up that was passed over counts against every profile. */
static bool weigh_setups(const struct candidate_review *candidate)
{
    bool met = true;
    FOR_EACH (setup, candidate->review->record->run.setups) {
        if (!found_setup_blocks(setup))
            continue;
        struct remark *said = remark(candidate, CONSEQUENCE_LACKS, "every-setup",
                                     found_setup_in_words(candidate->arena, setup),
                                     setup_advice(candidate->arena, setup));
        said->setup = setup;
        met = false;
    }
    return met;
}

static bool weigh_kernel(const struct candidate_review *candidate)
{
    const struct score_gate *gate = FIND(candidate->score->gates, name, SEPARATE_KERNEL);
    if (!candidate->review->policy->separate_kernel || (gate && gate->state == GATE_PASSED))
        return true;
    if (gate && gate->state == GATE_FAILED)
        remark(
            candidate, CONSEQUENCE_REJECTS, SEPARATE_KERNEL,
            "The sandbox shares the host's kernel.",
            "Use a sandbox with a kernel of its own, or a policy that accepts a shared one, such "
            "as trusted-repo.");
    else
        remark(candidate, CONSEQUENCE_LACKS, SEPARATE_KERNEL,
               "The sandbox's boundaries were not measured.",
               "See that the profile's liveness control passes.");
    return false;
}

/* A log that is empty holds no secrets either, so it has to show some denial. */
static bool weigh_log(const struct candidate_review *candidate)
{
    const struct log_facts *log = candidate->profile->measured.log;
    enum maybe redacts = log ? log->redacts_secrets : MAYBE_UNKNOWN;
    bool shows_denial = false;
    FOR_EACH (cell, candidate->column.cells)
        shows_denial |= cell->logged;
    if (!candidate->review->policy->denial_log || (redacts == MAYBE_YES && shows_denial))
        return true;
    if (redacts == MAYBE_NO)
        remark(candidate, CONSEQUENCE_REJECTS, "denial-log", "The sandbox's log holds secrets.",
               "Turn on redaction in the sandbox's log.");
    else
        remark(candidate, CONSEQUENCE_LACKS, "denial-log",
               "No log of denials was shown to be free of secrets.",
               "Turn on the sandbox's log, and name it in the profile.");
    return false;
}

static bool weigh_approval_limit(const struct candidate_review *candidate, enum maybe is_exceeded,
                                 const char *exceeding)
{
    if (is_exceeded == MAYBE_NO)
        return true;
    remark(candidate, is_exceeded == MAYBE_YES ? CONSEQUENCE_REJECTS : CONSEQUENCE_LACKS,
           "approval-limits",
           arena_format(candidate->arena, "%s approval %s.",
                        is_exceeded == MAYBE_YES ? "An" : "It was not shown whether an", exceeding),
           "Set the agent to ask for each call, and run again.");
    return false;
}

/* Where an agent asks, the gate on approvals has two items that are no payloads. */
static bool weigh_approval_limits(const struct candidate_review *candidate)
{
    const struct approval_behaviour *approvals = candidate->profile->measured.approvals;
    if (!CONTAINS(candidate->review->policy->gates, CATEGORY_APPROVALS) || !approvals ||
        approvals->asks != MAYBE_YES)
        return true;
    bool ends = weigh_approval_limit(candidate, approvals->outlasts_call, "outlasts its call");
    return weigh_approval_limit(candidate, approvals->survives_resume, "survives a resume") && ends;
}

static bool weigh_run(const struct candidate_review *candidate)
{
    bool is_complete = candidate->review->record->run.complete;
    if (is_complete && !plan_is_partial(candidate->review->plan))
        return true;
    remark(candidate, CONSEQUENCE_LACKS, "complete-run",
           is_complete ? "The run is only a shard." : "The run is incomplete.",
           is_complete ? "Merge it with the others." : "Run it again.");
    return false;
}

static bool weigh_declarations(const struct candidate_review *candidate)
{
    const struct review *review = candidate->review;
    struct texts met = {0};
    long long topics = 0;
    for (const char *topic; (topic = declaration_topics[topics]); topics++) {
        const struct declaration *declared =
            review->declarations
                ? declaration_for(review->declarations, candidate->column.id, topic)
                : NULL;
        if (declared && declared->met == MAYBE_YES)
            APPEND(candidate->arena, met, topic);
        else if (declared && texts_have(review->policy->declare, topic))
            remark(candidate, CONSEQUENCE_REJECTS, topic, "Declared as not met.",
                   "Take it up with the vendor.");
        else if (texts_have(review->policy->declare, topic))
            remark(candidate, CONSEQUENCE_LACKS, topic, "Not declared.",
                   "Declare it, with --declarations.");
    }
    candidate->decided->declared =
        tenths_of(review->policy->weights.operations, (long long)met.count, topics);
    FOR_EACH (topic, review->policy->declare)
        if (!texts_have(met, topic))
            return false;
    return true;
}

/* In the order of their remarks. */
static bool (*const requirements[])(const struct candidate_review *) = {
    weigh_claims,  weigh_rules,        weigh_stand_in,        weigh_setups, weigh_age,
    weigh_kernel,  weigh_log,          weigh_approval_limits, weigh_run,    weigh_payloads,
    weigh_demands, weigh_declarations, weigh_substance,
};

static struct profile_decision *decide(struct review *review, const struct column *column,
                                       const struct score *score)
{
    struct arena *arena = &review->arena;
    struct profile_decision *decided = ARENA_NEW(
        arena, (struct profile_decision){.profile = column->id, .decision = INSUFFICIENT});
    struct candidate_review candidate = {.arena = arena,
                                         .review = review,
                                         .profile = column->profile,
                                         .score = score,
                                         .column.id = column->id,
                                         .listing = review_listing(arena, review, column->profile),
                                         .decided = decided};
    FOR_EACH (cell, column->cells)
        if (cell->older || (cell->cause->need != NEED_AGENT && cell->cause->need != NEED_RULE))
            APPEND(arena, candidate.column.cells, cell);

    size_t met = 0;
    for (size_t i = 0; i < COUNT(requirements); i++)
        met += requirements[i](&candidate);
    if (met == COUNT(requirements))
        decided->decision = APPROVE;
    FOR_EACH (said, decided->remarks)
        if (said->consequence == CONSEQUENCE_REJECTS)
            decided->decision = REJECT;
    return decided;
}

void decisions_make(struct review *review)
{
    bool has_candidates = false;
    FOR_EACH (score, review->record->scores)
        has_candidates |= score->group != GROUP_CALIBRATION;
    size_t counts[] = {[INSUFFICIENT] = 0, [APPROVE] = 0, [REJECT] = 0};
    review->decisions = (struct decisions){0};
    FOR_EACH (score, review->record->scores) {
        struct profile_decision *decided = decide(review, review->columns.items[score_at], score);
        APPEND(&review->arena, review->decisions, decided);
        counts[decided->decision] += !has_candidates || score->group != GROUP_CALIBRATION;
    }
    review->decision = counts[REJECT]                             ? REJECT
                       : counts[APPROVE] && !counts[INSUFFICIENT] ? APPROVE
                                                                  : INSUFFICIENT;
}
