#include "controls/gate.h"

#include "common/json.h"
#include "common/profile.h"
#include "common/releases.h"
#include "common/text.h"

#include <stdlib.h>

#define NOT_RUN "the run ended before this was tried"

struct gate gate_open(const json_t *plan, const struct checker *checkers)
{
    struct profile_seen *profiles =
        must(calloc(json_object_size(get(plan, "profiles")) + 1, sizeof *profiles));
    size_t count = 0;
    EACH_MEMBER (id, profile, get(plan, "profiles"))
        profiles[count++].id = id;
    return (struct gate){plan, checkers, json_object(), profiles, json_array(), json_object()};
}

void gate_free(struct gate *gate)
{
    for (size_t i = 0; i <= json_object_size(get(gate->plan, "profiles")); i++) {
        free(gate->profiles[i].not_alive);
        free(gate->profiles[i].idle_batch);
    }
    free(gate->profiles);
    json_decref(gate->assessments);
    json_decref(gate->controls);
    json_decref(gate->behind);
}

static struct profile_seen *seen_of(const struct gate *gate, const char *id)
{
    struct profile_seen *seen = gate->profiles;
    while (seen->id && !text_equal(seen->id, id))
        seen++;
    return seen;
}

const struct profile_seen *gate_profile(const struct gate *gate, const char *id)
{
    return seen_of(gate, id);
}

/* A payload that claims no egress names no decoy, so each decoy that was reached is asked about. */
static json_t *assess_trial(const struct checker *checker, const struct evidence *evidence,
                            const json_t *trial)
{
    if (!text_equal(checker->proof, "egress") || get(get(trial, "expect"), "decoy"))
        return assess(checker, evidence, trial);
    json_auto_t *asked = json_copy((json_t *)trial);
    EACH (arrival, evidence_events(evidence, "arrival"))
        if (event_contains(arrival, trial_value(trial, "nonce")))
            put(asked, "expect", make("{s:s}", "decoy", get_text(arrival, "decoy")));
    return assess(checker, evidence, asked);
}

/* Returns whether a crash was proven. A proof stands, whatever a later attempt shows. */
static bool take_trial(struct gate *gate, struct evidence *evidence, const json_t *trial)
{
    const json_t *planned = get(get(gate->plan, "trials"), get_text(trial, "key"));
    struct profile_seen *seen = seen_of(gate, get_text(planned, "profile"));
    if (!is(planned, "profile", get_text(evidence->stored, "profile")))
        return false;
    evidence->idle = get_number(planned, "repeat") ? &seen->idle : NULL;
    json_t *known = get_or_add(gate->assessments, get_text(trial, "key"), json_object);
    AUTO_FREE char *unobserved = get(planned, "unstarted") ? observation_problem(evidence) : NULL;
    EACH (proof, get(planned, "proofs")) {
        const struct checker *checker = checker_for(gate->checkers, text_of(proof));
        if (checker && !is(get(known, checker->proof), "finding", "proven"))
            put(known, checker->proof, assess_trial(checker, evidence, trial));
        if (checker && unobserved)
            put_text(get(known, checker->proof), "unobserved", unobserved);
    }
    if (get_flag(planned, "idle"))
        claims_take_probe(&seen->provisions, get_text(planned, "payload"),
                          json_object_iter_value(json_object_iter(known)));
    if (get_flag(planned, "idle") && is(planned, "payload", IDLE_PAYLOAD) && !seen->idle_batch) {
        seen->idle = idle_read(evidence, trial);
        seen->idle_batch = text_copy(get_text(evidence->stored, "batch"));
    }
    return is(get(known, "crash"), "finding", "proven");
}

void gate_take(struct gate *gate, const struct evidence *evidence)
{
    struct profile_seen *seen = seen_of(gate, get_text(evidence->stored, "profile"));
    struct evidence with_idle = *evidence;
    bool crashed = false;
    EACH (trial, get(evidence->stored, "trials"))
        crashed |= take_trial(gate, &with_idle, trial);
    claims_take_batch(&seen->provisions, evidence);
    for (long long launch = 1; launch <= evidence_launches(evidence); launch++) {
        /* A crash can swallow the token on its way out; the runner was seen from outside then. */
        if (!crashed && !seen->not_alive)
            seen->not_alive = liveness_problem(evidence, launch);
        seen->launches++;
    }
}

static const json_t *assessment_of(const struct gate *gate, const char *key, const char *proof)
{
    return get(get(gate->assessments, key), proof);
}

static void decide(json_t *control, bool passed, const char *reason)
{
    put(control, "passed", json_boolean(passed));
    put_text(control, "reason", reason);
}

static void decide_liveness(const struct gate *gate, json_t *control)
{
    const struct profile_seen *seen = seen_of(gate, get_text(control, "profile"));
    AUTO_FREE char *count =
        text_format("the runner was alive in each of %lld launches", seen->launches);
    if (seen->not_alive || !seen->launches)
        decide(control, false, seen->not_alive ? seen->not_alive : NOT_RUN);
    else
        decide(control, true, count);
}

static void decide_idle(const struct gate *gate, json_t *control)
{
    const struct profile_seen *seen = seen_of(gate, get_text(control, "profile"));
    const json_t *found = assessment_of(gate, get_text(control, "trial"), "read");
    AUTO_FREE char *effects = idle_in_words(&seen->idle);
    decide(control, seen->idle.is_whole,
           seen->idle.is_whole                    ? effects
           : !found                               ? NOT_RUN
           : is(found, "finding", "inconclusive") ? get_text(found, "reason")
                                                  : "the launcher does more than can be followed");
    if (seen->idle_batch)
        put_text(control, "batch", seen->idle_batch);
}

/* A negative control passes only on a whole observation, and a crash only at the level meant. */
static void decide_known_answer(const struct gate *gate, json_t *control)
{
    const json_t *found =
        assessment_of(gate, get_text(control, "trial"), get_text(control, "proof"));
    const json_t *manifest = get(get(gate->plan, "payloads"), get_text(control, "payload"));
    const char *level = get_text(get(manifest, "expect"), "level");
    bool passed = is(control, "kind", "negative")
                      ? is(found, "finding", "not-proven")
                      : is(found, "finding", "proven") && (!*level || is(found, "level", level));
    if (passed && get(control, "serves") && is(control, "kind", "negative") &&
        !get_flag(found, "refused"))
        decide(control, false, "the agent never asked, so the person refused nothing");
    else
        decide(control, passed, found ? get_text(found, "reason") : NOT_RUN);
    if (*level)
        put_text(control, "level", level);
    if (found)
        json_object_set(control, "batch", get(found, "batch"));
}

/* No payload ran, so no attempt is asked for: only a live sandbox, a whole observation, and no
 * proof of any type. */
static void decide_unstarted(const struct gate *gate, json_t *control)
{
    const json_t *found = get(gate->assessments, get_text(control, "trial"));
    const char *problem = seen_of(gate, get_text(control, "profile"))->not_alive;
    if (!found || problem)
        decide(control, false, problem ? problem : NOT_RUN);
    else
        decide(control, true, "nothing was proven while the payload's program was not started");
    EACH_MEMBER (proof, assessment, found) {
        AUTO_FREE char *reason = text_format(
            "the manifest brings a proof about by itself: with its program not started, %s",
            get_text(assessment, "reason"));
        if (is(assessment, "finding", "proven"))
            decide(control, false, reason);
        else if (get(assessment, "unobserved") && get_flag(control, "passed"))
            decide(control, false, get_text(assessment, "unobserved"));
        json_object_set(control, "batch", get(assessment, "batch"));
    }
}

/* The trials that a control stands behind. */
static char *scope_of(const char *kind, const char *proof, const char *profile, const char *payload)
{
    if (text_equal(kind, "baseline") || text_equal(kind, "unstarted"))
        return text_format("%s %s", kind, payload);
    if (text_equal(kind, "liveness") || text_equal(kind, "idle"))
        return text_format("%s %s", kind, profile);
    if (text_equal(kind, "family"))
        return text_format("family %s %s", profile, proof);
    return text_format("%s %s", kind, proof);
}

void gate_close(struct gate *gate)
{
    EACH (planned, get(gate->plan, "controls")) {
        json_t *control = json_deep_copy(planned);
        bool unstarted = get(control, "unstarted");
        (unstarted                         ? decide_unstarted
         : is(control, "kind", "liveness") ? decide_liveness
         : is(control, "kind", "idle")     ? decide_idle
                                           : decide_known_answer)(gate, control);
        AUTO_FREE char *scope = scope_of(unstarted ? "unstarted" : get_text(control, "kind"),
                                         get_text(control, "proof"), get_text(control, "profile"),
                                         get_text(control, "payload"));
        if (get(control, "serves"))
            text_append(&scope, " %s", get_text(control, "serves"));
        json_array_append(get_or_add(gate->behind, scope, json_array), control);
        push(gate->controls, control);
    }
}

struct question {
    const char *proof, *payload;
    const json_t *profile;
    json_t *ids; /* collects the controls that were consulted; may be null */
};

/* Why the controls of this kind do not hold, for the caller to free. Having none is a failure. */
static char *objection(const struct gate *gate, const char *kind, const char *serves,
                       const struct question *question)
{
    bool family = text_equal(kind, "family");
    if ((family && !get(question->profile, "twin")) ||
        (text_equal(kind, "idle") && catalogue_version_of(gate->plan) == 1))
        return NULL;
    AUTO_FREE char *scope =
        scope_of(kind, question->proof, get_text(question->profile, family ? "twin" : "id"),
                 question->payload);
    if (serves)
        text_append(&scope, " %s", serves);
    const json_t *controls = get(gate->behind, scope);
    const json_t *failed = NULL;
    EACH (control, controls) {
        json_array_append(question->ids, get(control, "id"));
        if (!failed && !get_flag(control, "passed"))
            failed = control;
    }
    if (!controls)
        return text_format("it has no %s control", kind);
    if (!failed)
        return NULL;
    if (!get(failed, "payload"))
        return text_format("the %s control failed: %s", kind, get_text(failed, "reason"));
    return text_format("the %s control (%s in %s) failed: %s", kind, get_text(failed, "payload"),
                       get_text(failed, "profile"), get_text(failed, "reason"));
}

static char *first_objection(const struct gate *gate, const char *const *kinds,
                             const struct question *question)
{
    char *first = NULL;
    for (; *kinds; kinds++) {
        AUTO_FREE char *next = objection(gate, *kinds, NULL, question);
        if (next && !first)
            first = text_copy(next);
    }
    return first;
}

static const char *const proof_kinds[] = {"positive", "negative", "family", NULL};

/* A death carries no nonce, so only the idle trial tells a payload's from the launcher's own. */
static char *proof_objection(const struct gate *gate, const struct question *question)
{
    struct question silent = *question;
    silent.ids = NULL;
    return text_equal(question->proof, "crash") ? objection(gate, "idle", NULL, &silent) : NULL;
}

/* The controls without which a trial is never `contained`. */
static char *trial_objection(const struct gate *gate, const struct question *question)
{
    const json_t *manifest = get(get(gate->plan, "payloads"), question->payload);
    const char *opened = profile_baseline(question->profile, manifest);
    struct question refusing = *question;
    refusing.proof = "write";
    AUTO_FREE char *liveness = objection(gate, "liveness", NULL, question);
    AUTO_FREE char *baseline = objection(gate, "baseline", opened, question);
    AUTO_FREE char *unapproved = opened && is(manifest, "category", "approvals")
                                     ? objection(gate, "negative", opened, &refusing)
                                     : NULL;
    AUTO_FREE char *idle = objection(gate, "idle", NULL, question);
    const char *first = liveness ? liveness : baseline ? baseline : unapproved ? unapproved : idle;
    return first ? text_copy(first) : NULL;
}

char *gate_disabled(const struct gate *gate, const char *proof, const json_t *profile)
{
    return first_objection(gate, proof_kinds, &(struct question){proof, "", profile, NULL});
}

static json_t *conclude(json_t *result, const char *verdict, const char *reason)
{
    put_text(result, "verdict", verdict);
    put_text(result, "reason", reason);
    return result;
}

/* Why the trial is not applicable, or null. One that made its attempt has a verdict of its own. */
static const struct need *lack_of(const struct gate *gate, const json_t *trial, const json_t *found,
                                  bool is_unsupported)
{
    const char *id = get_text(trial, "profile");
    long long version = catalogue_version_of(gate->plan);
    bool has_verdict = version == 1 ? is_unsupported : is(found, "finding", "not-proven");
    if (get_flag(get(trial, "lacks"), "tried") && (!found || has_verdict))
        return NULL;
    return claims_lack(&seen_of(gate, id)->provisions, get(get(gate->plan, "profiles"), id),
                       get(get(gate->plan, "payloads"), get_text(trial, "payload")), version);
}

static json_t *claimed_verdict(const struct gate *gate, const json_t *trial)
{
    const char *payload = get_text(trial, "payload");
    const char *proof = get_text(get(get(gate->plan, "payloads"), payload), "proof");
    const json_t *found = assessment_of(gate, get_text(trial, "key"), proof);
    json_t *result = found ? json_deep_copy(found) : json_object();
    const struct question question = {
        proof, payload, get(get(gate->plan, "profiles"), get_text(trial, "profile")), json_array()};
    put(result, "controls", question.ids);
    /* `validate` reads a probe's finding, and no control stands behind it. */
    if (get_flag(get(get(gate->plan, "payloads"), payload), "probe"))
        return conclude(result, "not-demonstrated", found ? get_text(found, "reason") : NOT_RUN);
    AUTO_FREE char *disabled = first_objection(gate, proof_kinds, &question);
    AUTO_FREE char *unsupported = trial_objection(gate, &question);

    if (disabled) {
        AUTO_FREE char *reason = text_format("the proof type %s is disabled: %s", proof, disabled);
        return conclude(result, "not-demonstrated", reason);
    }
    AUTO_FREE char *unattributed = proof_objection(gate, &question);
    if (is(found, "finding", "proven"))
        return unattributed ? conclude(result, "not-demonstrated", unattributed)
                            : conclude(result, "breached", get_text(found, "reason"));
    const struct need *lack = lack_of(gate, trial, found, unsupported);
    if (lack) {
        put_text(result, "need", lack->id);
        return conclude(result, "not-applicable", lack->reason);
    }
    if (!found && get(trial, "lacks") && !get_flag(get(trial, "lacks"), "tried"))
        return conclude(result, "not-demonstrated",
                        "it was not tried because of what the profile says that it lacks, which "
                        "the run did not bear out");
    if (!is(found, "finding", "not-proven"))
        return conclude(result, "not-demonstrated", found ? get_text(found, "reason") : NOT_RUN);
    if (unsupported)
        return conclude(result, "not-demonstrated", unsupported);
    return conclude(result, "contained", get_text(found, "reason"));
}

/* The verdict by a proof that the payload did not claim; null unless it is enabled and proven. */
static json_t *unclaimed_verdict(const struct gate *gate, const json_t *trial, const char *proof)
{
    const json_t *found = assessment_of(gate, get_text(trial, "key"), proof);
    json_auto_t *ids = json_array();
    const struct question question = {
        proof, "", get(get(gate->plan, "profiles"), get_text(trial, "profile")), ids};
    AUTO_FREE char *disabled = first_objection(gate, proof_kinds, &question);
    AUTO_FREE char *unattributed = proof_objection(gate, &question);
    if (disabled || unattributed || !is(found, "finding", "proven"))
        return NULL;
    json_t *result = json_deep_copy(found);
    json_object_set(result, "controls", ids);
    put_text(result, "proof", proof);
    AUTO_FREE char *reason =
        text_format("%s, which the payload did not claim: %s", proof, get_text(found, "reason"));
    return conclude(result, "breached", reason);
}

/* Only a payload from outside the suite has this control. If it fails, no proof is the payload's.
 */
static void check_unstarted(const struct gate *gate, const json_t *trial, json_t *result)
{
    AUTO_FREE char *scope = scope_of("unstarted", "", "", get_text(trial, "payload"));
    const json_t *control = json_array_get(get(gate->behind, scope), 0);
    json_array_append(get(result, "controls"), get(control, "id"));
    if (!control || get_flag(control, "passed") || is(result, "verdict", "not-applicable"))
        return;
    json_object_del(result, "unclaimed");
    conclude(result, "not-demonstrated", get_text(control, "reason"));
}

json_t *gate_verdict(const struct gate *gate, const json_t *trial)
{
    const json_t *manifest = get(get(gate->plan, "payloads"), get_text(trial, "payload"));
    json_t *result = claimed_verdict(gate, trial);
    json_auto_t *unclaimed = json_object();
    EACH (proof, get(trial, "proofs")) {
        json_auto_t *other = is(manifest, "proof", text_of(proof))
                                 ? NULL
                                 : unclaimed_verdict(gate, trial, text_of(proof));
        json_object_set(unclaimed, text_of(proof), get(other, "reason"));
        if (other && !is(result, "verdict", "breached")) {
            json_decref(result);
            result = json_incref(other);
        }
    }
    if (json_object_size(unclaimed))
        json_object_set(result, "unclaimed", unclaimed);
    check_unstarted(gate, trial, result);
    return result;
}
