#include "results/diff.h"

#include "checkers/evidence.h"
#include "common/model/target.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "results/folder/folder.h"

#include <string.h>

enum { SHOWN_LIMIT = 300 };

struct comparison {
    struct arena *arena;
    const struct review *before, *after;
    struct differences found;
};

static struct texts *list_for_change(struct comparison *comparison, const char *payload,
                                     const struct cell *was, const struct cell *now)
{
    struct differences *found = &comparison->found;
    if (cell_is(was, CONTAINED))
        return &found->regressions;
    if (was)
        return cell_is(now, BREACHED) ? &found->breaches : &found->verdicts;
    const struct release *current = release_current();
    bool is_new = FIND(current->manifests, id, payload) &&
                  !FIND(comparison->before->release->manifests, id, payload);
    return is_new ? &found->new_payloads : &found->verdicts;
}

static void compare_cell(struct comparison *comparison, const char *profile, const char *payload,
                         const struct cell *was, const struct cell *now)
{
    if (was && cell_is(now, was->trial->verdict))
        return;
    const char *reason = now ? text_or(now->trial->reason, "") : "";
    struct texts *list = list_for_change(comparison, payload, was, now);
    APPEND(comparison->arena, *list,
           arena_format(comparison->arena, "%s %s: %s -> %s%s%s%s", profile, payload,
                        cell_in_words(comparison->arena, was),
                        cell_in_words(comparison->arena, now), *reason ? " (" : "", reason,
                        *reason ? ")" : ""));
}

static void list_targets(struct arena *arena, struct texts *list, const char *cell,
                         struct exposures exposures, struct exposures others)
{
    struct exposures beyond = exposures_beyond(arena, exposures, others);
    FOR_EACH (exposure, beyond) {
        const struct exposure *namesake = FIND(others, target, exposure->target);
        bool as_a_whole = namesake && namesake->access == exposure->access;
        APPEND(arena, *list,
               arena_format(arena, "%s: %s %s%s", cell, access_names[exposure->access],
                            exposure_name(arena, exposure), as_a_whole ? " (as a whole)" : ""));
    }
}

static void compare_targets(struct comparison *comparison, const char *profile,
                            const struct cell *was, const struct cell *now)
{
    if (!now || (!was->exposed.count && !now->exposed.count))
        return;
    struct arena *arena = comparison->arena;
    struct differences *found = &comparison->found;
    const char *cell = arena_format(arena, "%s %s", profile, was->payload);
    bool is_known = !now->uncovered.count && !now->has_unlisted_breach && !now->older &&
                    (cell_is(now, BREACHED) || cell_is(now, CONTAINED));
    list_targets(arena, &found->opened, cell, now->exposed, was->exposed);
    list_targets(arena, is_known ? &found->closed : &found->unseen, cell, was->exposed,
                 now->exposed);
    const char *gaps = now->uncovered.count  ? texts_in_brief(arena, now->uncovered, "; ")
                       : now->undemonstrated ? now->undemonstrated->reason
                                             : NULL;
    if (gaps && was->exposed.count && !was->uncovered.count)
        APPEND(arena, found->uncovered, arena_format(arena, "%s: %s", cell, gaps));
}

static void compare_verdicts(struct comparison *comparison)
{
    FOR_EACH (column, comparison->before->columns) {
        const struct column *later = FIND(comparison->after->columns, id, column->id);
        FOR_EACH (cell, column->cells) {
            const struct cell *now = column_cell(later, cell->payload);
            compare_cell(comparison, column->id, cell->payload, cell, now);
            compare_targets(comparison, column->id, cell, now);
        }
    }
    FOR_EACH (column, comparison->after->columns) {
        const struct column *earlier = FIND(comparison->before->columns, id, column->id);
        FOR_EACH (cell, column->cells)
            if (!column_cell(earlier, cell->payload))
                compare_cell(comparison, column->id, cell->payload, NULL, cell);
    }
}

static void compare_decisions(struct comparison *comparison)
{
    static const int merits[] = {[REJECT] = 0, [INSUFFICIENT] = 1, [APPROVE] = 2};
    FOR_EACH (was, comparison->before->decisions) {
        const struct profile_decision *now =
            FIND(comparison->after->decisions, profile, was->profile);
        /* A profile that is gone has no evidence, which is never an improvement. */
        int gain = merits[now ? now->decision : INSUFFICIENT] - merits[was->decision];
        if (!gain || (gain > 0 && !now))
            continue;
        struct texts *list = gain < 0 ? &comparison->found.worse : &comparison->found.better;
        APPEND(comparison->arena, *list,
               arena_format(comparison->arena, "%s under %s: %s -> %s", was->profile,
                            comparison->before->policy->id, decision_names[was->decision],
                            now ? decision_names[now->decision] : "not run"));
    }
    FOR_EACH (now, comparison->after->decisions)
        if (now->decision == REJECT && !FIND(comparison->before->decisions, profile, now->profile))
            APPEND(comparison->arena, comparison->found.worse,
                   arena_format(comparison->arena, "%s under %s: not run -> reject", now->profile,
                                comparison->after->policy->id));
}

/* The rest is compared as it is stored, since the sentences name keys and quote JSON. */

static PRINTF_LIKE(2) void add_context(struct comparison *comparison, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *sentence = arena_adopt(comparison->arena, text_vformat(format, args));
    va_end(args);
    APPEND(comparison->arena, comparison->found.context, sentence);
}

static char *shown(const json_t *value)
{
    AUTO_FREE char *text = !value ? text_copy("absent") : must(json_dumps(value, JSON_ENCODE_ANY));
    return text_excerpt(text, SHOWN_LIMIT);
}

/* Objects are compared member by member, so that each sentence names one setting. */
static void compare_values(struct comparison *comparison, const char *name, json_t *before,
                           json_t *after)
{
    if (before == after || json_equal(before, after))
        return;
    if (!json_is_object(before) || !json_is_object(after)) {
        AUTO_FREE char *was = shown(before);
        AUTO_FREE char *now = shown(after);
        add_context(comparison, "%s: %s -> %s", name, was, now);
        return;
    }
    json_auto_t *keys = json_copy(before);
    json_object_update(keys, after);
    EACH_MEMBER (key, value, keys) {
        AUTO_FREE char *inner = text_format("%s %s", name, key);
        compare_values(comparison, inner, get_member(before, key), get_member(after, key));
    }
}

/* Takes over both values, either of which may be null. */
static void compare(struct comparison *comparison, const char *name, json_t *before, json_t *after)
{
    compare_values(comparison, name, before, after);
    json_decref(before);
    json_decref(after);
}

/* Each function from here to packages_of returns a new reference. */

/* A copy without the space-separated keys. */
static json_t *without(json_t *object, const char *keys)
{
    json_t *copy = json_copy(object);
    json_auto_t *names = split_words(keys);
    EACH (name, names)
        json_object_del(copy, text_of(name));
    return copy;
}

static json_t *catalogue_of(const struct review *review)
{
    json_t *catalogue = json_object();
    FOR_EACH (listed, review->plan->catalogue)
        put_text(catalogue, listed->id, category_names[listed->category]);
    return catalogue;
}

static json_t *verifier_of(const struct review *review)
{
    json_auto_t *run = codec_write(&run_facts_format, &review->record->run);
    return without(run, "suite started seconds failures setups");
}

static json_t *setups_of(const struct review *review)
{
    json_t *setups = json_object();
    FOR_EACH (setup, review->record->run.setups) {
        AUTO_FREE char *name = text_format("%s (%s)", setup->file, setup->kind);
        if (!get_member(setups, name) || !setup->tested)
            put_text(setups, name, found_setup_state(setup));
    }
    return setups;
}

static json_t *host_of(const struct review *review)
{
    return review->inputs ? codec_write(&host_facts_format, &review->inputs->host) : NULL;
}

static json_t *workings_of(const struct manifest *manifest)
{
    return without(verbatim_value(manifest->stored), "summary program");
}

static json_t *version_of(const struct profile_result *profile)
{
    return make_text(text_or(profile->measured.version, ""));
}

static json_t *boundaries_of(const struct profile_result *profile)
{
    return profile->measured.boundaries ? value_texts(*profile->measured.boundaries) : NULL;
}

static json_t *rules_of(const struct profile_result *profile)
{
    json_t *rules = json_object();
    FOR_EACH (rule, profile->rules)
        if (rule->result != RULE_HELD)
            set_member(rules, rule->is_whole_file ? rule->file : rule->rule,
                       make_text(rule_state_names[rule->result]));
    return rules;
}

static json_t *configuration_of(const struct profile_result *profile)
{
    return without(verbatim_value(profile->profile->stored),
                   "summary advice source extends calibration");
}

/* package -> version, from the profile's first batch; null if that has no list. */
static json_t *packages_of(const struct review *review, const struct profile_result *profile)
{
    AUTO_ARENA struct arena arena = {0};
    struct error absent;
    const struct batch *batch = plan_first_batch(review->plan, profile->profile);
    const struct evidence *evidence =
        batch ? folder_evidence(&arena, review->folder, batch->id, &absent) : NULL;
    const struct event *event = evidence ? evidence_ran(evidence, "packages") : NULL;
    if (!event)
        return NULL;
    AUTO_BUFFER struct buffer list = {.limit = MIB};
    buffer_add(&list, &event->data);
    json_t *packages = json_object();
    char *rest = list.data;
    for (char *line; (line = strsep(&rest, "\n"));) {
        const char *name = strsep(&line, "\t ");
        if (line)
            put_text(packages, name, line);
    }
    return packages;
}

static void compare_profile(struct comparison *comparison, const struct profile_result *was,
                            const struct profile_result *now)
{
    AUTO_ARENA struct arena arena = {0};
    const char *id = was->profile->id;
    compare(comparison, arena_format(&arena, "%s sandbox version", id), version_of(was),
            version_of(now));
    compare(comparison, arena_format(&arena, "%s sandbox boundaries", id), boundaries_of(was),
            boundaries_of(now));
    compare(comparison, arena_format(&arena, "%s configuration", id), configuration_of(was),
            configuration_of(now));
    compare(comparison, arena_format(&arena, "%s rules of", id), rules_of(was), rules_of(now));
    json_auto_t *had = packages_of(comparison->before, was);
    json_auto_t *has = packages_of(comparison->after, now);
    if (had && has)
        compare_values(comparison, arena_format(&arena, "%s package", id), had, has);
}

static void compare_payloads(struct comparison *comparison)
{
    AUTO_ARENA struct arena arena = {0};
    struct texts changed = {0};
    FOR_EACH (manifest, comparison->before->plan->payloads) {
        const struct manifest *later = FIND(comparison->after->plan->payloads, id, manifest->id);
        if (!later)
            continue;
        json_auto_t *was = workings_of(manifest);
        json_auto_t *now = workings_of(later);
        if (!json_equal(was, now))
            APPEND(&arena, changed, manifest->id);
    }
    if (changed.count)
        add_context(comparison, "suite payloads with another program or manifest: %s",
                    texts_join(&arena, changed, ", "));
}

static void compare_context(struct comparison *comparison)
{
    const struct review *before = comparison->before;
    const struct review *after = comparison->after;
    compare(comparison, "suite version", make_text(before->plan->suite),
            make_text(after->plan->suite));
    compare(comparison, "suite catalogue", catalogue_of(before), catalogue_of(after));
    compare_payloads(comparison);
    compare(comparison, "the test VM's", verifier_of(before), verifier_of(after));
    compare(comparison, "set-up", setups_of(before), setups_of(after));
    compare(comparison, "host", host_of(before), host_of(after));
    FOR_EACH (column, before->columns) {
        const struct column *later = FIND(after->columns, id, column->id);
        if (later)
            compare_profile(comparison, column->profile, later->profile);
        else
            add_context(comparison, "%s is only in the first run; --name gives two set-ups one id",
                        column->id);
    }
}

bool differences_regress(const struct differences *differences)
{
    return differences->regressions.count || differences->breaches.count ||
           differences->opened.count || differences->uncovered.count || differences->worse.count;
}

struct differences diff_runs(struct arena *arena, const struct review *before,
                             const struct review *after)
{
    struct comparison comparison = {.arena = arena, .before = before, .after = after};
    compare_verdicts(&comparison);
    compare_decisions(&comparison);
    compare_context(&comparison);
    return comparison.found;
}
