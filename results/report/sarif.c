/* SARIF 2.1.0, with what GitHub's upload also needs: help for each rule, and a region and a
 * fingerprint for each result. A rule is a payload or a requirement of the policy. */
#include "results/report/formats.h"

#include "common/crypto.h"
#include "common/json.h"
#include "common/text.h"
#include "results/table.h"

#include <stdlib.h>
#include <string.h>

/* In a SARIF message, brackets make links and braces make placeholders. */
static json_t *message(const char *text)
{
    AUTO_FREE char *plain = must(calloc(strlen(text) * 2 + 1, 1));
    for (char *to = plain; *text; *to++ = *text++) {
        if (strchr("[]\\", *text))
            *to++ = '\\';
        else if (strchr("{}", *text))
            *to++ = *text;
    }
    return make("{s:s}", "text", plain);
}

static void add_rule(json_t *rules, const struct review *review, const char *subject)
{
    const char *meaning = breach_meaning(review, subject);
    if (find_by(rules, "id", subject))
        return;
    AUTO_FREE char *text =
        *meaning ? text_copy(meaning) : text_format("The policy asks for %s.", subject);
    AUTO_FREE char *help =
        text_format("`sandsieve check` lists each blocker with its fix, and `sandsieve explain` "
                    "shows the evidence of a verdict. %s",
                    scope_notice(review->record));
    push(rules, make("{s:s, s:o, s:o, s:o, s:{s:[s]}}", "id", subject, "shortDescription",
                     message(text), "fullDescription", message(text), "help", message(help),
                     "properties", "tags", "security"));
}

static const char *level_of(const json_t *finding)
{
    if (is(finding, "effect", "rejects") || is(finding, "effect", "waived"))
        return "error";
    return is(finding, "effect", "allowed") ? "note" : "warning";
}

static json_t *result_of(const struct review *review, const char *profile, const json_t *finding)
{
    const char *subject = get_text(finding, "subject");
    const json_t *trial = get(get(get(review->cells, profile), subject), "cause");
    AUTO_FREE char *text = text_format("%s, %s%s%s: %s", profile, subject, trial ? " is " : "",
                                       get_text(trial, "verdict"), get_text(finding, "what"));
    if (*get_text(finding, "fix"))
        text_append(&text, " Fix: %s", get_text(finding, "fix"));
    AUTO_FREE char *file = get(trial, "batch")
                               ? text_format("evidence/%s.json", get_text(trial, "batch"))
                               : text_copy("results.json");
    AUTO_FREE char *identity = text_format("%s %s", profile, subject);
    AUTO_FREE char *hash = sha256_hex(identity, strlen(identity));
    json_t *result =
        make("{s:s, s:s, s:o, s:[{s:{s:{s:s}, s:{s:i, s:i, s:i, s:i}}}], s:{s:s}, s:{s:s, s:s}}",
             "ruleId", subject, "level", level_of(finding), "message", message(text), "locations",
             "physicalLocation", "artifactLocation", "uri", file, "region", "startLine", 1,
             "startColumn", 1, "endLine", 1, "endColumn", 2, "partialFingerprints",
             "primaryLocationLineHash", hash, "properties", "profile", profile, "effect",
             get_text(finding, "effect"));
    if (is(finding, "effect", "waived"))
        put(result, "suppressions",
            make("[{s:s, s:s}]", "kind", "external", "justification", get_text(finding, "what")));
    return result;
}

void write_sarif(FILE *out, const struct review *review)
{
    json_t *rules = json_array();
    json_t *results = json_array();
    EACH_MEMBER (profile, decision, review->decisions) {
        EACH (finding, get(decision, "findings")) {
            if (is(finding, "effect", "accepted"))
                continue;
            add_rule(rules, review, get_text(finding, "subject"));
            push(results, result_of(review, profile, finding));
        }
    }
    const json_t *run = get(review->record, "run");
    json_auto_t *log =
        make("{s:[{s:{s:{s:s, s:s, s:o}}, s:[{s:b}], s:o, s:{s:s, s:s, s:s}}], s:s, s:s}", "runs",
             "tool", "driver", "name", "sandsieve", "version", get_text(run, "suite"), "rules",
             rules, "invocations", "executionSuccessful",
             get_flag(run, "complete") && !json_array_size(get(run, "failures")), "results",
             results, "properties", "policy", get_text(review->policy, "id"), "decision",
             review->decision, "scope", scope_notice(review->record), "version", "2.1.0", "$schema",
             "https://json.schemastore.org/sarif-2.1.0.json");
    json_t *invocation = json_array_get(get(json_array_get(get(log, "runs"), 0), "invocations"), 0);
    EACH (notice, review->notices)
        push(get_or_add(invocation, "toolExecutionNotifications", json_array),
             make("{s:s, s:o}", "level", "warning", "message", message(text_of(notice))));
    json_dumpf(log, out, JSON_INDENT(1));
    fputc('\n', out);
}
