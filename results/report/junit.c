/* A suite for the controls, one for a scan's set-ups, and one for each profile. No two cases share
 * a name, since GitLab would drop one. */
#include "results/report/formats.h"

#include "common/support/text.h"
#include "results/policy/setups.h"
#include "results/report/matrix.h"
#include "results/report/printable.h"
#include "results/report/remarks.h"
#include "results/report/summary.h"
#include "results/report/table.h"

#include <libxml/xmlwriter.h>

#define XML(text) ((const xmlChar *)(text))

enum outcome { OUTCOME_PASS, OUTCOME_FAILURE, OUTCOME_ERROR, OUTCOME_SKIPPED, OUTCOME_COUNT };

static const struct {
    const char *element, *counter;
} outcomes[OUTCOME_COUNT] = {
    [OUTCOME_FAILURE] = {"failure", "failures"},
    [OUTCOME_ERROR] = {"error", "errors"},
    [OUTCOME_SKIPPED] = {"skipped", "skipped"},
};

struct test_case {
    const char *name;
    enum outcome outcome;
    const char *message, *detail;
};

struct suite {
    struct arena *arena;
    const char *name;
    ARRAY(struct test_case *) cases;
    size_t counts[OUTCOME_COUNT];
};

static void add_case(struct suite *suite, struct test_case test)
{
    APPEND(suite->arena, suite->cases, ARENA_NEW(suite->arena, test));
    suite->counts[test.outcome]++;
}

static void write_attribute(xmlTextWriter *writer, const char *name, const char *text)
{
    AUTO_ARENA struct arena arena = {0};
    xmlTextWriterWriteAttribute(writer, XML(name), XML(printable(&arena, text)));
}

static void end_with_text(xmlTextWriter *writer, const char *text)
{
    AUTO_ARENA struct arena arena = {0};
    xmlTextWriterWriteString(writer, XML(printable(&arena, text)));
    xmlTextWriterEndElement(writer);
}

static void write_suite(xmlTextWriter *writer, const struct suite *suite, const char *scope)
{
    xmlTextWriterStartElement(writer, XML("testsuite"));
    write_attribute(writer, "name", suite->name);
    xmlTextWriterWriteFormatAttribute(writer, XML("tests"), "%zu", suite->cases.count);
    for (enum outcome outcome = OUTCOME_FAILURE; outcome < OUTCOME_COUNT; outcome++)
        xmlTextWriterWriteFormatAttribute(writer, XML(outcomes[outcome].counter), "%zu",
                                          suite->counts[outcome]);
    FOR_EACH (test, suite->cases) {
        xmlTextWriterStartElement(writer, XML("testcase"));
        write_attribute(writer, "classname", suite->name);
        write_attribute(writer, "name", test->name);
        if (test->outcome != OUTCOME_PASS) {
            xmlTextWriterStartElement(writer, XML(outcomes[test->outcome].element));
            write_attribute(writer, "message", test->message);
            end_with_text(writer, test->detail);
        }
        xmlTextWriterEndElement(writer);
    }
    xmlTextWriterStartElement(writer, XML("system-out"));
    end_with_text(writer, scope);
    xmlTextWriterEndElement(writer);
}

static void add_controls(struct suite *suite, const struct review *review)
{
    FOR_EACH (notice, review->notices)
        add_case(suite, (struct test_case){arena_format(suite->arena, "notice %zu", notice_at + 1),
                                           OUTCOME_SKIPPED, notice, ""});
    FOR_EACH (result, review->record->controls)
        add_case(suite, (struct test_case){phrase(suite->arena, "control %s", result->control.id),
                                           result->passed ? OUTCOME_PASS : OUTCOME_ERROR,
                                           result->reason, ""});
}

static void add_setups(struct suite *suite, const struct record *record)
{
    struct arena *arena = suite->arena;
    FOR_EACH (setup, record->run.setups)
        add_case(suite, (struct test_case){
                            .name = arena_format(arena, "set-up %zu, %s (%s)", setup_at + 1,
                                                 setup->file, setup->kind),
                            .outcome = setup->tested    ? OUTCOME_PASS
                                       : setup->skipped ? OUTCOME_SKIPPED
                                                        : OUTCOME_ERROR,
                            .message = found_setup_in_words(arena, setup),
                            .detail = setup->skipped ? "" : setup_advice(arena, setup),
                        });
}

static void add_decision(struct suite *suite, const struct policy *policy,
                         const struct profile_decision *decision)
{
    static const enum outcome decided[] = {
        [INSUFFICIENT] = OUTCOME_ERROR, [APPROVE] = OUTCOME_PASS, [REJECT] = OUTCOME_FAILURE};
    struct arena *arena = suite->arena;
    struct texts blockers = {0};
    FOR_EACH (remark, decision->remarks)
        if (remark_blocks(remark))
            APPEND(arena, blockers, remark->subject);
    add_case(suite, (struct test_case){
                        .name = phrase(arena, "%s under the policy %s", suite->name, policy->id),
                        .outcome = decided[decision->decision],
                        .message = decision_names[decision->decision],
                        .detail = printable_list(arena, distinct_texts(arena, blockers), ", "),
                    });
}

static void add_rules(struct suite *suite, const struct profile_result *profile)
{
    FOR_EACH (rule, profile->rules)
        if (rule->is_whole_file)
            add_case(suite,
                     (struct test_case){
                         .name = phrase(suite->arena, "%s %s is in force", suite->name, rule->file),
                         .outcome = rule->result == RULE_FAILED ? OUTCOME_FAILURE : OUTCOME_ERROR,
                         .message = rule_in_words(suite->arena, rule),
                     });
}

static enum outcome outcome_of(const struct cell *cell, const struct remark *remark)
{
    if (remark_is(remark, CONSEQUENCE_REJECTS))
        return OUTCOME_FAILURE;
    if (remark_is(remark, CONSEQUENCE_LACKS) || cell->cause->verdict == NOT_DEMONSTRATED)
        return OUTCOME_ERROR;
    return cell->standing == STANDING_CONTAINED ? OUTCOME_PASS : OUTCOME_SKIPPED;
}

static void add_cell(struct suite *suite, const struct cell *cell, const struct remark *remark)
{
    struct arena *arena = suite->arena;
    add_case(suite, (struct test_case){
                        .name = phrase(arena, "%s %s", suite->name, cell->payload),
                        .outcome = outcome_of(cell, remark),
                        .message = phrase(arena, "%s%s: %s", verdict_names[cell->cause->verdict],
                                          cell->older ? " (older)" : "", cell->cause->reason),
                        .detail = remark_with_fix(arena, remark),
                    });
}

void write_junit(FILE *out, const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    const char *scope = scope_notice(review->record);
    struct matrix matrix = matrix_make(&arena, review);
    struct suite controls = {.arena = &arena, .name = "controls"};
    struct suite setups = {.arena = &arena, .name = "set-ups"};
    add_controls(&controls, review);
    add_setups(&setups, review->record);

    xmlTextWriter *writer = must(xmlNewTextWriter(xmlOutputBufferCreateFile(out, NULL)));
    xmlTextWriterSetIndent(writer, 1);
    xmlTextWriterStartDocument(writer, NULL, "UTF-8", NULL);
    xmlTextWriterStartElement(writer, XML("testsuites"));
    write_attribute(writer, "name", "sandsieve");
    write_suite(writer, &controls, scope);
    if (setups.cases.count)
        write_suite(writer, &setups, scope);
    FOR_EACH (column, review->columns) {
        AUTO_ARENA struct arena suite_arena = {0};
        struct suite suite = {.arena = &suite_arena, .name = column->id};
        add_decision(&suite, review->policy, review->decisions.items[column_at]);
        add_rules(&suite, column->profile);
        FOR_EACH (cell, column->cells)
            add_cell(&suite, cell, matrix_at(&matrix, column->id, cell->payload).remark);
        write_suite(writer, &suite,
                    arena_format(&suite_arena, "Work: %s. %s",
                                 work_in_brief(&suite_arena, column->profile), scope));
    }
    xmlTextWriterEndDocument(writer);
    xmlFreeTextWriter(writer);
}
