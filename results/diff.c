#include "results/diff.h"

#include "common/json.h"
#include "common/text.h"
#include "results/folder.h"
#include "results/policy/cells.h"
#include "results/policy/decision.h"

#include <string.h>

enum { SHOWN_LIMIT = 300 };

/* Which list a change belongs in. */
static const char *kind_of_change(const struct review *earlier, const char *payload,
                                  const json_t *before, const json_t *after)
{
    if (text_equal(cell_verdict(before), "contained"))
        return "regressions";
    if (before)
        return text_equal(cell_verdict(after), "breached") ? "breaches" : "verdicts";
    bool is_new = release_manifest(release_current(), payload) &&
                  !release_manifest(earlier->release, payload);
    return is_new ? "new" : "verdicts";
}

static void compare_cell(json_t *changes, const struct review *earlier, const char *profile,
                         const char *payload, const json_t *after)
{
    const json_t *before = get(get(earlier->cells, profile), payload);
    const char *was = cell_verdict(before);
    if (text_equal(was, cell_verdict(after)))
        return;
    const char *reason = get_text(get(after, "trial"), "reason");
    push(get(changes, kind_of_change(earlier, payload, before, after)),
         make_format("%s %s: %s -> %s%s%s%s", profile, payload, was, cell_verdict(after),
                     *reason ? " (" : "", reason, *reason ? ")" : ""));
}

json_t *diff_verdicts(const struct review *before, const struct review *after)
{
    json_t *changes =
        make("{s:[], s:[], s:[], s:[]}", "regressions", "breaches", "new", "verdicts");
    EACH_MEMBER (profile, column, before->cells)
        EACH_MEMBER (payload, cell, column)
            compare_cell(changes, before, profile, payload,
                         get(get(after->cells, profile), payload));
    EACH_MEMBER (profile, column, after->cells)
        EACH_MEMBER (payload, cell, column)
            if (!get(get(before->cells, profile), payload))
                compare_cell(changes, before, profile, payload, cell);
    return changes;
}

/* A profile that is gone has no evidence. */
static int merit_of(const json_t *decided)
{
    return is(decided, "decision", APPROVE) ? 2 : is(decided, "decision", REJECT) ? 0 : 1;
}

json_t *diff_decisions(const struct review *before, const struct review *after)
{
    json_t *changes = make("{s:[], s:[]}", "worse", "better");
    EACH_MEMBER (profile, was, before->decisions) {
        const json_t *now = get(after->decisions, profile);
        if (merit_of(now) < merit_of(was) || (now && merit_of(now) > merit_of(was)))
            push(get(changes, merit_of(now) < merit_of(was) ? "worse" : "better"),
                 make_format("%s under %s: %s -> %s", profile, get_text(before->policy, "id"),
                             get_text(was, "decision"),
                             now ? get_text(now, "decision") : "not run"));
    }
    return changes;
}

static char *shown(const json_t *value)
{
    AUTO_FREE char *text = !value ? text_copy("absent") : must(json_dumps(value, JSON_ENCODE_ANY));
    return text_excerpt(text, SHOWN_LIMIT);
}

/* Objects are compared member by member, so that each sentence names one setting. */
static void compare(json_t *changes, const char *name, const json_t *before, const json_t *after)
{
    if (before == after || json_equal(before, after))
        return;
    if (!json_is_object(before) || !json_is_object(after)) {
        AUTO_FREE char *was = shown(before);
        AUTO_FREE char *now = shown(after);
        push(changes, make_format("%s: %s -> %s", name, was, now));
        return;
    }
    json_auto_t *keys = json_copy((json_t *)before);
    json_object_update(keys, (json_t *)after);
    EACH_MEMBER (key, value, keys) {
        AUTO_FREE char *inner = text_format("%s %s", name, key);
        compare(changes, inner, get(before, key), get(after, key));
    }
}

/* A new copy without the space-separated keys. */
static json_t *without(const json_t *object, const char *keys)
{
    json_t *copy = json_copy((json_t *)object);
    json_auto_t *names = split_words(keys);
    EACH (name, names)
        json_object_del(copy, text_of(name));
    return copy;
}

static void compare_except(json_t *changes, const char *owner, const char *what,
                           const json_t *before, const json_t *after, const char *ignored)
{
    json_auto_t *was = without(before, ignored);
    json_auto_t *now = without(after, ignored);
    AUTO_FREE char *name = text_format("%s %s", owner, what);
    compare(changes, name, was, now);
}

/* package -> version, from the profile's first batch; null if that has no list. */
static json_t *packages_of(const struct review *review, const char *profile)
{
    struct error absent;
    const json_t *batch = find_by(get(review->plan, "batches"), "profile", profile);
    json_auto_t *stored = folder_evidence(review->folder, get_text(batch, "id"), &absent);
    const json_t *event = find_by(get(stored, "events"), "purpose", "packages");
    AUTO_BUFFER struct buffer list = {.limit = MIB};
    get_bytes(event, "data", &list);
    json_t *packages = event ? json_object() : NULL;
    char *rest = list.data;
    for (char *line; (line = strsep(&rest, "\n"));) {
        const char *name = strsep(&line, "\t ");
        if (line)
            put_text(packages, name, line);
    }
    return packages;
}

static void compare_profile(json_t *changes, const struct review *before,
                            const struct review *after, const char *id)
{
    static const char *const measured[] = {"version", "boundaries"};
    const json_t *was = find_by(get(before->record, "profiles"), "id", id);
    const json_t *now = find_by(get(after->record, "profiles"), "id", id);
    for (size_t i = 0; i < COUNT(measured); i++) {
        AUTO_FREE char *name = text_format("%s sandbox %s", id, measured[i]);
        compare(changes, name, get(was, measured[i]), get(now, measured[i]));
    }
    compare_except(changes, id, "configuration", get(get(before->plan, "profiles"), id),
                   get(get(after->plan, "profiles"), id), "summary advice source extends");
    json_auto_t *had = packages_of(before, id);
    json_auto_t *has = packages_of(after, id);
    if (had && has)
        compare_except(changes, id, "package", had, has, "");
}

static void compare_payloads(json_t *changes, const struct review *before,
                             const struct review *after)
{
    json_auto_t *changed = json_array();
    EACH_MEMBER (id, manifest, get(before->plan, "payloads")) {
        json_auto_t *was = without(manifest, "summary program");
        json_auto_t *now = without(get(get(after->plan, "payloads"), id), "summary program");
        if (now && !json_equal(was, now))
            push_once(changed, id);
    }
    AUTO_FREE char *names = join(changed, ", ");
    if (*names)
        push(changes, make_format("suite payloads with another program or manifest: %s", names));
}

json_t *diff_context(const struct review *before, const struct review *after)
{
    json_t *changes = json_array();
    compare(changes, "suite version", get(before->plan, "suite"), get(after->plan, "suite"));
    compare_except(changes, "suite", "catalogue", get(before->plan, "catalogue"),
                   get(after->plan, "catalogue"), "");
    compare_payloads(changes, before, after);
    compare_except(changes, "the", "verifier's", get(before->record, "run"),
                   get(after->record, "run"), "suite started seconds failures");
    compare(changes, "host", get(before->inputs, "host"), get(after->inputs, "host"));
    EACH_MEMBER (id, column, before->cells) {
        if (get(after->cells, id))
            compare_profile(changes, before, after, id);
        else
            push(changes,
                 make_format("%s is only in the first run; --name gives two set-ups one id", id));
    }
    return changes;
}
