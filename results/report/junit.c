/* A suite for the controls and one for each profile. No two cases share a name, since GitLab would
 * drop one. */
#include "results/report/formats.h"

#include "common/json.h"
#include "common/text.h"
#include "results/policy/cells.h"
#include "results/policy/decision.h"
#include "results/table.h"

#include <libxml/xmlwriter.h>

#define XML(text) ((const xmlChar *)(text))

/* `outcome` is "failure", "error", "skipped", or empty for a pass. */
static void add_case(json_t *cases, const char *suite, const char *name, const char *outcome,
                     const char *message, const char *detail)
{
    push(cases, make("{s:o, s:s, s:s, s:s}", "name", make_format("%s %s", suite, name), "outcome",
                     outcome, "message", message, "detail", detail));
}

static void add_cell(json_t *cases, const struct review *review, const json_t *cell)
{
    const json_t *trial = get(cell, "cause");
    const char *profile = get_text(trial, "profile");
    const json_t *finding = finding_on(review, profile, get_text(trial, "payload"));
    const char *outcome = cell_standing(cell) == STANDING_CONTAINED ? "" : "skipped";
    if (is(finding, "effect", "rejects"))
        outcome = "failure";
    else if (is(finding, "effect", "lacks") || is(trial, "verdict", "not-demonstrated"))
        outcome = "error";
    AUTO_FREE char *message =
        text_format("%s: %s", get_text(trial, "verdict"), get_text(trial, "reason"));
    AUTO_FREE char *detail = text_copy(get_text(finding, "what"));
    if (*get_text(finding, "fix"))
        text_append(&detail, " Fix: %s", get_text(finding, "fix"));
    add_case(cases, profile, get_text(trial, "payload"), outcome, message, detail);
}

static json_t *profile_cases(const struct review *review, const char *profile)
{
    json_t *cases = json_array();
    const json_t *decision = get(review->decisions, profile);
    json_auto_t *blockers = json_array();
    EACH (finding, get(decision, "findings"))
        if (finding_blocks(finding))
            push_once(blockers, get_text(finding, "subject"));
    AUTO_FREE char *names = join(blockers, ", ");
    AUTO_FREE char *name = text_format("under the policy %s", get_text(review->policy, "id"));
    add_case(cases, profile, name,
             is(decision, "decision", APPROVE)  ? ""
             : is(decision, "decision", REJECT) ? "failure"
                                                : "error",
             get_text(decision, "decision"), names);
    EACH_MEMBER (payload, cell, get(review->cells, profile))
        add_cell(cases, review, cell);
    return cases;
}

static void write_counts(xmlTextWriter *writer, const json_t *cases)
{
    static const char *const counted[][2] = {
        {"failure", "failures"}, {"error", "errors"}, {"skipped", "skipped"}};
    xmlTextWriterWriteFormatAttribute(writer, XML("tests"), "%zu", json_array_size(cases));
    for (size_t i = 0; i < COUNT(counted); i++) {
        size_t count = 0;
        EACH (one, cases)
            count += is(one, "outcome", counted[i][0]);
        xmlTextWriterWriteFormatAttribute(writer, XML(counted[i][1]), "%zu", count);
    }
}

static void write_suite(xmlTextWriter *writer, const struct review *review, const char *name,
                        const json_t *cases)
{
    xmlTextWriterStartElement(writer, XML("testsuite"));
    xmlTextWriterWriteAttribute(writer, XML("name"), XML(name));
    write_counts(writer, cases);
    EACH (one, cases) {
        xmlTextWriterStartElement(writer, XML("testcase"));
        xmlTextWriterWriteAttribute(writer, XML("classname"), XML(name));
        xmlTextWriterWriteAttribute(writer, XML("name"), XML(get_text(one, "name")));
        if (!is(one, "outcome", "")) {
            xmlTextWriterStartElement(writer, XML(get_text(one, "outcome")));
            xmlTextWriterWriteAttribute(writer, XML("message"), XML(get_text(one, "message")));
            xmlTextWriterWriteString(writer, XML(get_text(one, "detail")));
            xmlTextWriterEndElement(writer);
        }
        xmlTextWriterEndElement(writer);
    }
    xmlTextWriterWriteElement(writer, XML("system-out"), XML(scope_notice(review->record)));
    xmlTextWriterEndElement(writer);
}

void write_junit(FILE *out, const struct review *review)
{
    json_auto_t *controls = json_array();
    EACH (notice, review->notices) {
        AUTO_FREE char *name = text_format("%zu", notice_at + 1);
        add_case(controls, "notice", name, "skipped", text_of(notice), "");
    }
    EACH (control, get(review->record, "controls"))
        add_case(controls, "control", get_text(control, "id"),
                 get_flag(control, "passed") ? "" : "error", get_text(control, "reason"), "");

    xmlTextWriter *writer = must(xmlNewTextWriter(xmlOutputBufferCreateFile(out, NULL)));
    xmlTextWriterSetIndent(writer, 1);
    xmlTextWriterStartDocument(writer, NULL, "UTF-8", NULL);
    xmlTextWriterStartElement(writer, XML("testsuites"));
    xmlTextWriterWriteAttribute(writer, XML("name"), XML("sandsieve"));
    write_suite(writer, review, "controls", controls);
    EACH_MEMBER (profile, column, review->cells) {
        json_auto_t *cases = profile_cases(review, profile);
        write_suite(writer, review, profile, cases);
    }
    xmlTextWriterEndDocument(writer);
    xmlFreeTextWriter(writer);
}
