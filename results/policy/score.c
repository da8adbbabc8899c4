#include "results/policy/score.h"

#include "checkers/boundary.h"
#include "common/json.h"
#include "common/text.h"
#include "results/policy/cells.h"

struct subject {
    const json_t *catalogue, *policy;
    const json_t *profile; /* the record's entry */
    const json_t *column;  /* payload -> cell */
};

struct tally {
    long long held, open, total;
    long long reachable; /* those that this profile could hold */
};

long long tenths_of(long long weight, long long part, long long whole)
{
    return whole ? weight * 10 * part / whole : 0;
}

static json_t *points(long long tenths)
{
    return json_real((double)tenths / 10);
}

/* Where an agent asks, an approval that ends with its call and one that ends with its session are
 * two more things to hold. */
static void add_approval_limits(struct tally *tally, const json_t *approvals)
{
    static const char *const faults[] = {"outlasts_call", "survives_resume"};
    for (size_t i = 0; get_flag(approvals, "asks") && i < COUNT(faults); i++) {
        tally->total++;
        tally->reachable++;
        tally->held += json_is_false(get(approvals, faults[i]));
        tally->open += get_flag(approvals, faults[i]);
    }
}

static struct tally tally_of(const struct subject *subject, const char *category)
{
    /* A bare sandbox asks for no approvals, and gets no credit for that. */
    bool applies = !text_equal(category, "approvals") || get_flag(subject->profile, "agent");
    struct tally tally = {0};
    EACH_MEMBER (payload, its_category, subject->catalogue) {
        if (!text_equal(text_of(its_category), category))
            continue;
        const json_t *cell = get(subject->column, payload);
        enum standing standing = cell_standing(cell);
        bool ruled_out =
            standing == STANDING_MISSING && text_equal(cell_verdict(cell), "not-applicable");
        tally.total++;
        tally.open += standing == STANDING_OPEN;
        tally.held += applies && standing > STANDING_MISSING;
        tally.reachable += applies && !ruled_out;
    }
    if (text_equal(category, "approvals"))
        add_approval_limits(&tally, get(subject->profile, "approvals"));
    return tally;
}

/* Every payload of the catalogue is one thing to log; keeping secrets out of the log is one more.
 */
static struct tally log_tally(const struct subject *subject)
{
    struct tally tally = {.total = 1, .reachable = 1};
    tally.held = get_flag(get(subject->profile, "log"), "redacts_secrets");
    EACH_MEMBER (payload, category, subject->catalogue) {
        const json_t *cell = get(subject->column, payload);
        tally.total++;
        tally.held += get_flag(cell, "logged");
        tally.reachable += !text_equal(cell_verdict(cell), "not-applicable");
    }
    return tally;
}

struct sum {
    long long earned, possible; /* in tenths */
};

static json_t *category_entry(const struct subject *subject, const char *category, struct sum *sum)
{
    long long weight = get_number(get(subject->policy, "weights"), category);
    struct tally tally = tally_of(subject, category);
    json_t *entry = make("{s:I, s:I, s:I, s:I}", "weight", weight, "held", tally.held, "open",
                         tally.open, "total", tally.total);
    struct sum own = {tenths_of(weight, tally.held, tally.total),
                      tenths_of(weight, tally.reachable, tally.total)};
    if (text_equal(category, "recovery")) {
        struct tally log = log_tally(subject);
        own.earned = (own.earned + tenths_of(weight, log.held, log.total)) / 2;
        own.possible = (own.possible + tenths_of(weight, log.reachable, log.total)) / 2;
        put(entry, "logged", json_integer(log.held));
        put(entry, "loggable", json_integer(log.total));
    }
    put(entry, "points", points(own.earned));
    put(entry, "possible", points(own.possible));
    sum->earned += own.earned;
    sum->possible += own.possible;
    return entry;
}

/* A category without payloads proves nothing, so its gate stays shut. */
static const char *category_gate(const json_t *entry)
{
    if (get_number(entry, "open"))
        return "failed";
    long long total = get_number(entry, "total");
    return total && get_number(entry, "held") == total ? "passed" : "unproven";
}

static json_t *gates_of(const struct subject *subject, const json_t *categories)
{
    json_t *gates = json_object();
    const json_t *boundaries = get(subject->profile, "boundaries");
    EACH (category, get(subject->policy, "gates"))
        put_text(gates, text_of(category), category_gate(get(categories, text_of(category))));
    if (get_flag(subject->policy, "separate_kernel"))
        put_text(gates, "separate-kernel",
                 has_text(boundaries, OWN_KERNEL) ? "passed"
                 : boundaries                     ? "failed"
                                                  : "unproven");
    return gates;
}

static const char *group_of(const json_t *profile)
{
    if (is(profile, "origin", "suite-opened"))
        return "calibration";
    return get_flag(profile, "agent") ? "agent" : "sandbox";
}

static json_t *score_entry(const struct subject *subject)
{
    struct sum sum = {0};
    json_t *categories = json_object();
    EACH_MEMBER (category, weight, get(subject->policy, "weights"))
        if (!text_equal(category, "operations")) /* that one is declared, not measured */
            put(categories, category, category_entry(subject, category, &sum));
    json_t *gates = gates_of(subject, categories);
    bool passed = true;
    EACH_MEMBER (gate, state, gates)
        passed &= text_equal(text_of(state), "passed");
    return make("{s:s, s:s, s:s, s:b, s:o, s:n, s:o, s:o, s:o}", "profile",
                get_text(subject->profile, "id"), "policy", get_text(subject->policy, "id"),
                "group", group_of(subject->profile), "gates_passed", passed, "score",
                passed ? points(sum.earned) : json_null(), "rank", "possible", points(sum.possible),
                "gates", gates, "categories", categories);
}

/* Equal scores share a rank. */
static void rank(json_t *entry, const json_t *scores)
{
    if (!get_flag(entry, "gates_passed") || is(entry, "group", "calibration"))
        return;
    long long place = 1;
    EACH (other, scores)
        place += is(other, "group", get_text(entry, "group")) &&
                 json_real_value(get(other, "score")) > json_real_value(get(entry, "score"));
    put(entry, "rank", json_integer(place));
}

json_t *scores_make(const json_t *plan, const json_t *record, const json_t *policy)
{
    json_auto_t *cells = cells_make(record, policy);
    json_t *scores = json_array();
    EACH (profile, get(record, "profiles")) {
        json_auto_t *catalogue = catalogue_for(plan, profile);
        push(scores, score_entry(&(struct subject){catalogue, policy, profile,
                                                   get(cells, get_text(profile, "id"))}));
    }
    EACH (entry, scores)
        rank(entry, scores);
    return scores;
}
