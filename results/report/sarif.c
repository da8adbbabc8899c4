/* SARIF 2.1.0, with what GitHub's upload also needs: help for each rule, and a region and a
 * fingerprint for each result. A rule is a payload or a requirement of the policy. */
#include "results/report/formats.h"

#include "common/model/target.h"
#include "common/support/crypto.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "results/folder/folder.h"
#include "results/report/harms.h"
#include "results/report/matrix.h"
#include "results/report/printable.h"
#include "results/report/remarks.h"
#include "results/report/summary.h"
#include "results/report/table.h"

#include <libxml/uri.h>
#include <string.h>

/* A line's start at the depth of the log's "results". No JSON string can hold it. */
#define RESULTS_INDENT "\n   "
#define RESULTS_START RESULTS_INDENT "\"results\": ["

/* GitHub shows no more results of a run, and refuses five times as many. */
enum { RESULT_LIMIT = 5000 };

static json_t *string(const char *text)
{
    AUTO_ARENA struct arena arena = {0};
    return make_text(printable(&arena, text));
}

/* In a SARIF message, brackets make links and braces make placeholders. */
static json_t *message(const char *plain)
{
    AUTO_ARENA struct arena arena = {0};
    const char *text = printable(&arena, plain);
    char *escaped = arena_alloc(&arena, strlen(text) * 2 + 1);
    for (char *to = escaped; *text; *to++ = *text++) {
        if (strchr("[]\\", *text))
            *to++ = '\\';
        else if (strchr("{}", *text))
            *to++ = *text;
    }
    return pack_value("{s:s}", "text", escaped);
}

/* Every decision has the remark on a set-up, and the first speaks for all. */
static bool is_reported(const struct remark *remark, size_t decision)
{
    return remark->consequence != CONSEQUENCE_ACCEPTED && (!remark->setup || !decision);
}

static json_t *rules_of(const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    struct texts subjects = {0};
    FOR_EACH (decision, review->decisions)
        FOR_EACH (remark, decision->remarks)
            if (is_reported(remark, decision_at))
                APPEND(&arena, subjects, remark->subject);
    subjects = distinct_texts(&arena, subjects);
    const char *help =
        phrase(&arena,
               "`sandsieve check` lists each blocker with its fix, and `sandsieve explain` "
               "shows the evidence of a verdict. %s",
               scope_notice(review->record));
    json_t *rules = json_array();
    FOR_EACH (subject, subjects) {
        const struct manifest *payload = FIND(review->plan->payloads, id, subject);
        const char *text = payload && *payload->summary
                               ? payload->summary
                               : phrase(&arena, "The policy asks for %s.", subject);
        push(rules, pack_value("{s:o, s:o, s:o, s:o, s:{s:[s]}}", "id", string(subject),
                               "shortDescription", message(text), "fullDescription", message(text),
                               "help", message(help), "properties", "tags", "security"));
    }
    return rules;
}

/* GitHub ignores suppressions, so a waived error would still fail its check. */
static const char *level_of(enum consequence consequence)
{
    if (consequence == CONSEQUENCE_ALLOWED || consequence == CONSEQUENCE_WAIVED)
        return "note";
    return consequence == CONSEQUENCE_REJECTS ? "error" : "warning";
}

static const char *text_of_remark(struct arena *arena, const char *profile,
                                  const struct remark *remark, const struct cell *cell)
{
    const struct exposure *exposure = remark->exposure;
    const char *said = remark_with_fix(arena, remark);
    if (remark->setup)
        return said;
    if (!exposure)
        return phrase(arena, "%s, %s%s%s%s: %s", profile, remark->subject, cell ? " is " : "",
                      cell ? verdict_names[cell->cause->verdict] : "",
                      cell && cell->older ? " (older)" : "", said);
    return phrase(arena, "%s, %s is breached: %s access to %s, of the kind %s.%s%s", profile,
                  remark->subject, access_names[exposure->access], exposure_name(arena, exposure),
                  target_kind_names[exposure->kind], *remark->what ? " " : "", said);
}

/* A target is taken as it is, since two may look the same once they are printable. */
static char *fingerprint_of(const char *profile, const struct remark *remark)
{
    AUTO_ARENA struct arena arena = {0};
    const char *identity = phrase(&arena, "%s %s", profile, remark->subject);
    if (remark->exposure)
        identity = arena_format(&arena, "%s %s %s", identity,
                                access_names[remark->exposure->access], remark->exposure->target);
    if (remark->rule && !remark->rule->is_whole_file)
        identity = arena_format(&arena, "%s %s", identity, remark->rule->rule);
    if (remark->setup)
        identity = arena_format(&arena, "%s %s %s", remark->subject, remark->setup->kind,
                                remark->setup->file);
    return sha256_hex(identity, strlen(identity));
}

struct place {
    const char *uri;
    long long line;
};

static const char *uri_of(struct arena *arena, const char *folder, const char *file)
{
    xmlChar *uri = must(xmlURIEscapeStr((const xmlChar *)arena_format(arena, "%s%s", folder, file),
                                        (const xmlChar *)"/"));
    const char *copy = arena_text(arena, (const char *)uri);
    xmlFree(uri);
    return copy;
}

/* For a scan it is in the user's own file, from the top of the repository. */
static struct place place_of(struct arena *arena, const struct scanned *scanned,
                             const struct remark *remark, const struct cell *cell)
{
    const char *batch = cell ? text_or(cell->cause->finding.batch, NULL) : NULL;
    if (remark->setup)
        return (struct place){uri_of(arena, scanned ? scanned->folder : "", remark->setup->file),
                              1};
    if (!scanned)
        return (struct place){batch ? phrase(arena, "evidence/%s.json", batch) : RESULTS_FILE, 1};
    struct place place = {scanned->file, scanned->line};
    if (remark->exposure && remark->exposure->file)
        place = (struct place){remark->exposure->file, remark->exposure->line};
    else if (remark->rule && remark->rule->line)
        place = (struct place){remark->rule->file, remark->rule->line};
    else if (!remark->exposure && cell && cell->cause->line)
        place = (struct place){cell->cause->file, cell->cause->line};
    return (struct place){uri_of(arena, scanned->folder, place.uri),
                          place.line > 0 ? place.line : 1};
}

static json_t *result_at(struct place place, const char *profile, const char *subject,
                         enum consequence consequence, const char *text, const char *hash)
{
    return pack_value(
        "{s:o, s:s, s:o, s:[{s:{s:{s:o}, s:{s:I, s:i, s:I, s:i}}}], s:{s:s}, s:{s:o, s:s}}",
        "ruleId", string(subject), "level", level_of(consequence), "message", message(text),
        "locations", "physicalLocation", "artifactLocation", "uri", string(place.uri), "region",
        "startLine", place.line, "startColumn", 1, "endLine", place.line, "endColumn", 2,
        "partialFingerprints", "primaryLocationLineHash", hash, "properties", "profile",
        string(profile), "effect", consequence_names[consequence]);
}

static json_t *result_of(const struct profile *tested, const struct remark *remark,
                         const struct cell *cell)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_FREE char *hash = fingerprint_of(tested->id, remark);
    json_t *result =
        result_at(place_of(&arena, tested->scanned, remark, cell), tested->id, remark->subject,
                  remark->consequence, text_of_remark(&arena, tested->id, remark, cell), hash);
    if (remark->exposure)
        set_member(get_member(result, "properties"), "target", string(remark->exposure->target));
    if (remark->consequence == CONSEQUENCE_WAIVED)
        set_member(
            result, "suppressions",
            pack_value("[{s:s, s:o}]", "kind", "external", "justification", string(remark->what)));
    return result;
}

static json_t *strings(struct texts texts)
{
    json_t *list = json_array();
    FOR_EACH (text, texts)
        push(list, string(text));
    return list;
}

/* In a scan, all breaches with one cause are one result. */
static json_t *result_of_opening(const struct profile *tested, const struct opening *opening)
{
    AUTO_ARENA struct arena arena = {0};
    const char *identity = phrase(&arena, "%s %s %s", tested->id, opening->file, opening->cause);
    AUTO_FREE char *hash = sha256_hex(identity, strlen(identity));
    const char *open = texts_in_brief(&arena, opening->targets, ", ");
    const char *text = phrase(&arena, "%s: %s%s%s%s %s", harm_titles[opening->harm], opening->title,
                              *open ? " Open: " : "", open, *open ? "." : "", opening->fix);
    struct place place = {uri_of(&arena, tested->scanned->folder, opening->file),
                          opening->line > 0 ? opening->line : 1};
    json_t *result =
        result_at(place, tested->id, FIRST(opening->payloads), CONSEQUENCE_REJECTS, text, hash);
    set_member(get_member(result, "properties"), "payloads", strings(opening->payloads));
    set_member(get_member(result, "properties"), "targets", strings(opening->targets));
    return result;
}

/* Takes over the result. */
static void write_result(FILE *out, json_t *result, size_t *written)
{
    AUTO_FREE char *text = must(json_dumps(result, JSON_INDENT(1)));
    json_decref(result);
    fputs((*written)++ ? "," : "", out);
    char *rest = text;
    for (const char *line; (line = strsep(&rest, "\n"));)
        fprintf(out, RESULTS_INDENT " %s", line);
}

/* A result for each of the first `most` targets, and the remark's own unless those say it all. */
static struct remarks results_for(struct arena *arena, struct remark *remark,
                                  const struct cell *cell, size_t most)
{
    struct remarks results = {0};
    FOR_EACH (target, remark->targets)
        if (target_at < most)
            APPEND(arena, results, target);
    if (!results.count || results.count < remark->targets.count || cell->uncovered.count ||
        (cell->older && remark->consequence == CONSEQUENCE_LACKS) || cell->has_unlisted_breach)
        APPEND(arena, results, remark);
    return results;
}

static size_t results_at_most(const struct review *review, size_t targets)
{
    size_t count = 0;
    FOR_EACH (decision, review->decisions)
        FOR_EACH (remark, decision->remarks)
            if (is_reported(remark, decision_at))
                count += 1 + (remark->targets.count < targets ? remark->targets.count : targets);
    return count;
}

/* The longest lists are cut first, and all to the same length. */
static size_t targets_that_fit(const struct review *review)
{
    size_t fitting = 0;
    for (size_t step = RESULT_LIMIT; step > 0;)
        if (fitting < RESULT_LIMIT && results_at_most(review, fitting + step) <= RESULT_LIMIT)
            fitting += step;
        else
            step /= 2;
    return fitting;
}

static void write_results(FILE *out, const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    struct matrix matrix = matrix_make(&arena, review);
    size_t most = targets_that_fit(review);
    size_t written = 0;
    FOR_EACH (decision, review->decisions) {
        const struct column *column = review->columns.items[decision_at];
        const struct profile *tested = column->profile->profile;
        struct openings openings =
            tested->scanned ? openings_of(&arena, review, column) : (struct openings){0};
        FOR_EACH (opening, openings)
            write_result(out, result_of_opening(tested, opening), &written);
        FOR_EACH (remark, decision->remarks) {
            const struct cell *cell = matrix_at(&matrix, decision->profile, remark->subject).cell;
            if (!is_reported(remark, decision_at) ||
                (tested->scanned && cell && remark->consequence == CONSEQUENCE_REJECTS))
                continue;
            struct remarks results = results_for(&arena, remark, cell, tested->scanned ? 0 : most);
            FOR_EACH (said, results)
                write_result(out, result_of(tested, said, cell), &written);
        }
    }
    fputs(written ? RESULTS_INDENT : "", out);
}

static json_t *invocation_of(const struct review *review)
{
    const struct run_facts *run = &review->record->run;
    json_t *invocation =
        pack_value("{s:b}", "executionSuccessful", run->complete && !run->failures.count);
    FOR_EACH (notice, review->notices)
        push(get_or_add(invocation, "toolExecutionNotifications", json_array),
             pack_value("{s:s, s:o}", "level", "warning", "message", message(notice)));
    return invocation;
}

/* Null if the run is no scan. */
static json_t *setups_of(const struct record *record)
{
    json_t *setups = record->run.setups.count ? json_array() : NULL;
    FOR_EACH (setup, record->run.setups)
        push(setups,
             pack_value("{s:o, s:o, s:b, s:b, s:o, s:o}", "file", string(setup->file), "kind",
                        string(setup->kind), "tested", setup->tested, "skipped", setup->skipped,
                        "profile", string(setup->profile), "reason", string(setup->reason)));
    return setups;
}

/* The results of a large run would not fit in memory together, so they are written one by one into
 * a log that has none. */
void write_sarif(FILE *out, const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    json_auto_t *log = pack_value(
        "{s:[{s:{s:{s:s, s:o, s:o}}, s:[o], s:[], s:{s:o, s:s, s:o, s:s, s:o*}}], s:s, s:s}",
        "runs", "tool", "driver", "name", "sandsieve", "version", string(review->record->run.suite),
        "rules", rules_of(review), "invocations", invocation_of(review), "results", "properties",
        "policy", string(review->policy->id), "decision", decision_names[review->decision], "work",
        strings(work_of_approved(&arena, review)), "scope", scope_notice(review->record), "setups",
        setups_of(review->record), "version", "2.1.0", "$schema",
        "https://json.schemastore.org/sarif-2.1.0.json");
    AUTO_FREE char *text = must(json_dumps(log, JSON_INDENT(1)));
    const char *rest = strstr(text, RESULTS_START) + strlen(RESULTS_START);
    fwrite(text, 1, (size_t)(rest - text), out);
    write_results(out, review);
    fprintf(out, "%s\n", rest);
}
