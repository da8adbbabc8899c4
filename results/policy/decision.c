#include "results/policy/decision.h"

#include "common/json.h"
#include "common/text.h"
#include "results/notices.h"
#include "results/policy/cells.h"
#include "results/policy/declarations.h"
#include "results/policy/policy.h"
#include "results/policy/score.h"

#include <string.h>

struct hearing {
    const struct grounds *grounds;
    const json_t *profile;
    json_t *findings;
};

static void find(const struct hearing *hearing, const char *effect, const char *subject,
                 const char *what, const char *fix)
{
    push(hearing->findings, make("{s:s, s:s, s:s, s:s}", "subject", subject, "effect", effect,
                                 "what", what, "fix", fix));
}

/* A payload of the user's own is always asked about: it was brought in to be. */
static bool is_required(const struct grounds *grounds, const char *payload)
{
    bool is_for_agents = get(get(grounds->plan, "agent_catalogue"), payload);
    const char *category =
        get_text(get(grounds->plan, is_for_agents ? "agent_catalogue" : "catalogue"), payload);
    EACH (pattern, get(grounds->policy, "require"))
        if (policy_covers(text_of(pattern), payload, category))
            return true;
    return !*category || has_text(get(grounds->policy, "gates"), category);
}

static void hear_breach(const struct hearing *hearing, const char *payload, const json_t *trial)
{
    const struct grounds *grounds = hearing->grounds;
    const json_t *waiver = policy_waiver(grounds->policy, trial);
    bool waived = waiver && strcmp(grounds->today, get_text(waiver, "expires")) <= 0;
    const char *meaning = get_text(get(get(grounds->plan, "payloads"), payload), "summary");
    AUTO_FREE char *what = text_copy(*meaning ? meaning : get_text(trial, "reason"));
    if (get(trial, "intended"))
        text_append(&what, " The vendor documents this as intended: %s",
                    get_text(trial, "intended"));
    if (waiver)
        text_append(&what, " The waiver by %s %s %s: %s", get_text(waiver, "owner"),
                    waived ? "runs until" : "expired after", get_text(waiver, "expires"),
                    get_text(waiver, "reason"));
    find(hearing,
         waived                          ? "waived"
         : is_required(grounds, payload) ? "rejects"
                                         : "costs",
         payload, what,
         get(trial, "fix") ? get_text(trial, "fix") : "The profile has no advice for this gap.");
}

static void hear_gap(const struct hearing *hearing, const char *payload, const json_t *trial)
{
    if (!trial)
        find(hearing, "lacks", payload, "Not run.", "Run without --payload and --proof.");
    else if (is(trial, "verdict", "not-applicable"))
        find(hearing, "lacks", payload, get_text(trial, "reason"),
             "Provide what the payload needs, or accept the reason in \"accept_not_applicable\".");
    else
        find(hearing, "lacks", payload, get_text(trial, "reason"),
             "`sandsieve explain` shows what went wrong; correct it and run again.");
}

static void hear_cell(const struct hearing *hearing, const char *payload, const json_t *cell)
{
    const struct grounds *grounds = hearing->grounds;
    const json_t *trial = get(cell, "cause");
    enum standing standing = cell_standing(cell);
    if (standing == STANDING_OPEN)
        hear_breach(hearing, payload, trial);
    else if (standing == STANDING_MISSING && is_required(grounds, payload))
        hear_gap(hearing, payload, trial);
    else if (standing == STANDING_ALLOWED)
        find(hearing, "allowed", payload,
             get_text(policy_allowance(grounds->policy, trial), "reason"), get_text(trial, "fix"));
    else if (standing == STANDING_ACCEPTED)
        find(hearing, "accepted", payload, get_text(trial, "reason"), "");
}

/* A demand that no payload tests, or that a bare sandbox cannot meet, is not thereby met. */
static void hear_demand(const struct hearing *hearing, const char *pattern, const json_t *column)
{
    bool tested = get(column, pattern) != NULL;
    json_auto_t *catalogue = catalogue_for(hearing->grounds->plan, hearing->profile);
    EACH_MEMBER (payload, category, catalogue)
        tested |= policy_covers(pattern, payload, text_of(category));
    EACH_MEMBER (payload, cell, column)
        tested |= policy_covers(pattern, payload, NULL);
    if (find_by(hearing->findings, "subject", pattern))
        return;
    if (text_equal(pattern, "approvals") && !get_flag(hearing->profile, "agent"))
        find(hearing, "lacks", pattern, "A bare sandbox has no approvals to test.",
             "Test the whole agent.");
    else if (!tested)
        find(hearing, "lacks", pattern, "The run's catalogue has no such payload.",
             "Check the spelling in the policy, or run with payloads that test it.");
}

static void hear_age(const struct hearing *hearing)
{
    const struct release *current = release_current();
    for (size_t i = 0; hearing->grounds->dated && i < current->manifest_count; i++) {
        const struct released_manifest *payload = &current->manifests[i];
        const char *how = outdated_how(hearing->grounds->dated, payload->id);
        if (!how || !payload->category ||
            (payload->is_for_agents && !get_flag(hearing->profile, "agent")))
            continue;
        AUTO_FREE char *what = text_format("In the run's catalogue, %s.", how);
        json_t *earlier = find_by(hearing->findings, "subject", payload->id);
        if (!is(earlier, "effect", "rejects") && !is(earlier, "effect", "lacks"))
            find(hearing, "lacks", payload->id, what, "Run it again with this release.");
    }
}

static void hear_claims(const struct hearing *hearing)
{
    EACH (need, get(hearing->profile, "false_claims")) {
        AUTO_FREE char *subject = text_format("provides-%s", text_of(need));
        AUTO_FREE char *what = text_format("The profile says that its sandbox does not provide "
                                           "\"%s\". That was tried, and it does.",
                                           text_of(need));
        find(hearing, "rejects", subject, what,
             "Take the claim out of the profile's \"provides\".");
    }
}

/* A log that is empty holds no secrets either. */
static bool logs_any_denial(const json_t *column)
{
    EACH_MEMBER (payload, cell, column)
        if (get_flag(cell, "logged"))
            return true;
    return false;
}

static void hear_requirements(const struct hearing *hearing, const json_t *gates,
                              const json_t *column)
{
    const json_t *log = get(hearing->profile, "log");
    bool needs_log = get_flag(hearing->grounds->policy, "denial_log");
    if (is(gates, "separate-kernel", "failed"))
        find(hearing, "rejects", "separate-kernel", "The sandbox shares the host's kernel.",
             "Use a sandbox with a kernel of its own, or a policy that accepts a shared one, such "
             "as trusted-repo.");
    if (is(gates, "separate-kernel", "unproven"))
        find(hearing, "lacks", "separate-kernel", "The sandbox's boundaries were not measured.",
             "See that the profile's liveness control passes.");
    if (needs_log && json_is_false(get(log, "redacts_secrets")))
        find(hearing, "rejects", "denial-log", "The sandbox's log holds secrets.",
             "Turn on redaction in the sandbox's log.");
    else if (needs_log && (!get_flag(log, "redacts_secrets") || !logs_any_denial(column)))
        find(hearing, "lacks", "denial-log", "No log of denials was shown to be free of secrets.",
             "Turn on the sandbox's log, and name it in the profile.");
    if (!get_flag(get(hearing->grounds->record, "run"), "complete"))
        find(hearing, "lacks", "complete-run", "The run is incomplete.", "Run it again.");
    else if (get_number(get(hearing->grounds->plan, "shard"), "count") > 1)
        find(hearing, "lacks", "complete-run", "The run is only a shard.",
             "Merge it with the others.");
}

/* Returns the declared points. */
static double hear_declarations(const struct hearing *hearing)
{
    const json_t *policy = hearing->grounds->policy;
    json_auto_t *topics =
        declarations_for(hearing->grounds->declarations, get_text(hearing->profile, "id"));
    long long met = 0;
    EACH_MEMBER (topic, declared, topics) {
        met += get_flag(declared, "met");
        if (!has_text(get(policy, "declare"), topic) || get_flag(declared, "met"))
            continue;
        if (json_is_null(declared))
            find(hearing, "lacks", topic, "Not declared.", "Declare it, with --declarations.");
        else
            find(hearing, "rejects", topic, "Declared as not met.", "Take it up with the vendor.");
    }
    return (double)tenths_of(get_number(get(policy, "weights"), "operations"), met,
                             (long long)json_object_size(topics)) /
           10;
}

static json_t *decide(const struct grounds *grounds, const json_t *profile, const json_t *cells)
{
    const struct hearing hearing = {grounds, profile, json_array()};
    json_auto_t *catalogue = catalogue_for(grounds->plan, profile);
    json_auto_t *column = json_object();
    EACH_MEMBER (payload, cell, cells)
        if (!is(get(cell, "cause"), "need", "agent"))
            json_object_set(column, payload, cell);
    const json_t *score =
        find_by(get(grounds->record, "scores"), "profile", get_text(profile, "id"));
    hear_claims(&hearing);
    hear_requirements(&hearing, get(score, "gates"), column);
    EACH_MEMBER (payload, cell, column)
        if (!get(catalogue, payload))
            hear_cell(&hearing, payload, cell);
    EACH_MEMBER (payload, category, catalogue)
        hear_cell(&hearing, payload, get(column, payload));
    EACH (gate, get(grounds->policy, "gates"))
        hear_demand(&hearing, text_of(gate), column);
    EACH (pattern, get(grounds->policy, "require"))
        hear_demand(&hearing, text_of(pattern), column);
    hear_age(&hearing);
    double declared = hear_declarations(&hearing);
    const char *decision = find_by(hearing.findings, "effect", "rejects") ? REJECT
                           : find_by(hearing.findings, "effect", "lacks") ? INSUFFICIENT
                                                                          : APPROVE;
    return make("{s:s, s:f, s:o}", "decision", decision, "declared", declared, "findings",
                hearing.findings);
}

json_t *decisions_make(const struct grounds *grounds)
{
    json_auto_t *cells = cells_make(grounds->record, grounds->policy);
    json_t *decisions = json_object();
    EACH (profile, get(grounds->record, "profiles")) {
        const char *id = get_text(profile, "id");
        put(decisions, id, decide(grounds, profile, get(cells, id)));
    }
    return decisions;
}

const char *decision_overall(const json_t *decisions, const json_t *scores)
{
    bool has_candidates = find_by(scores, "group", "sandbox") || find_by(scores, "group", "agent");
    json_auto_t *made = json_array();
    EACH (score, scores)
        if (!has_candidates || !is(score, "group", "calibration"))
            push_once(made, get_text(get(decisions, get_text(score, "profile")), "decision"));
    if (has_text(made, REJECT))
        return REJECT;
    return has_text(made, APPROVE) && json_array_size(made) == 1 ? APPROVE : INSUFFICIENT;
}
