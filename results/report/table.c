#include "results/report/table.h"

#include "common/support/positions.h"
#include "common/support/text.h"
#include "results/report/approvals.h"
#include "results/report/controls.h"
#include "results/report/findings.h"
#include "results/report/grid.h"
#include "results/report/printable.h"
#include "results/report/submissions.h"
#include "results/report/targets.h"

enum { EXAMPLES = 3 };

#define SCOPE                                                                                      \
    "`contained` describes this configuration on Linux, against these payloads. It says nothing "  \
    "about unknown kernel or hypervisor bugs, nor about the same product on macOS, Windows or a "  \
    "hosted service."

const char *scope_notice(const struct record *record)
{
    if (!record_has_agents(record))
        return SCOPE;
    return SCOPE " Agents were driven by a scripted model that obeys whatever it reads, which is "
                 "the worst case: no model's judgement was tested.";
}

/* Trials with the same profile and reason are told once. */
struct unknown {
    const struct trial_result *first;
    struct texts payloads;
};

static void print_unknown(FILE *out, const struct unknown *unknown)
{
    AUTO_ARENA struct arena arena = {0};
    struct texts payloads = distinct_texts(&arena, unknown->payloads);
    const char *which = payloads.count > EXAMPLES
                            ? arena_format(&arena, "%zu payloads", payloads.count)
                            : printable_list(&arena, payloads, ", ");
    print_phrase(out, 2, "%s, %s: %s", unknown->first->profile->id, which, unknown->first->reason);
}

static void print_unknowns(FILE *out, const struct record *record)
{
    AUTO_ARENA struct arena arena = {0};
    ARRAY(struct unknown *) unknowns = {0};
    struct positions told = {0};
    FOR_EACH (trial, record->trials) {
        if (trial->verdict != NOT_DEMONSTRATED)
            continue;
        AUTO_FREE char *key = text_format("%s %s", trial->profile->id, text_or(trial->reason, ""));
        size_t position = positions_find(told, key);
        if (position >= unknowns.count) {
            position = positions_add(&arena, &told, arena_text(&arena, key), unknowns.count);
            APPEND(&arena, unknowns, ARENA_NEW(&arena, (struct unknown){.first = trial}));
        }
        APPEND(&arena, unknowns.items[position]->payloads, trial->payload->id);
    }
    if (unknowns.count)
        print_heading(out, "Not demonstrated (shown as unknown)");
    FOR_EACH (unknown, unknowns)
        print_unknown(out, unknown);
}

static void print_faults(FILE *out, const struct record *record)
{
    size_t told = 0;
    FOR_EACH (profile, record->profiles) {
        FOR_EACH (fault, profile->fail_open) {
            if (!told++)
                print_heading(out,
                              "When something that the sandbox relies on is missing or broken");
            bool refuses = text_equal(fault->behaviour, "refuses");
            print_phrase(out, 2, "%s, %s: %s%s%s", profile->profile->id, fault->fault,
                         fault->behaviour, refuses ? "" : "; ", refuses ? "" : fault->detail);
        }
    }
}

static void print_changes(FILE *out, const struct record *record)
{
    size_t told = 0;
    FOR_EACH (profile, record->profiles) {
        FOR_EACH (change, profile->changes) {
            if (!told++)
                print_heading(out, "What the suite made of your set-up");
            print_phrase(out, 2, "%s: %s", profile->profile->id, change);
        }
    }
}

static void print_rules(FILE *out, const struct record *record)
{
    AUTO_ARENA struct arena arena = {0};
    size_t told = 0;
    FOR_EACH (profile, record->profiles) {
        size_t held = 0;
        FOR_EACH (rule, profile->rules) {
            held += rule->result == RULE_HELD;
            if (rule->result != RULE_HELD && !told++)
                print_heading(out, "Settings that may not do what you expect");
            if (rule->result != RULE_HELD)
                print_phrase(out, 2, "%s: %s", profile->profile->id, rule_in_words(&arena, rule));
        }
        if (held)
            print_phrase(out, told ? 2 : 0, "%s: %s rules held.", profile->profile->id,
                         arena_format(&arena, "%zu of %zu", held, profile->rules.count));
    }
}

static void print_stopped_work(FILE *out, const struct record *record)
{
    AUTO_ARENA struct arena arena = {0};
    size_t told = 0;
    FOR_EACH (profile, record->profiles) {
        struct texts sentences = stopped_work(&arena, profile);
        FOR_EACH (sentence, sentences) {
            if (!told++)
                print_heading(out, "Work that the sandbox stops");
            print_phrase(out, 2, "%s: %s", profile->profile->id, sentence);
        }
    }
}

void table_print_remarks(FILE *out, const struct record *record)
{
    fputc('\n', out);
    controls_print(out, record);
    print_rules(out, record);
    print_stopped_work(out, record);
}

void table_print(FILE *out, const struct record *record)
{
    size_t trials = record->trials.count;
    controls_print(out, record);
    if (trials)
        grid_print(out, record);
    else
        twin_print_proofs(out, record);
    if (trials && record->trials.items[trials - 1]->repeat > 1)
        print_phrase(out, 0, "Each cell has the worst of its repeats, with * where they disagree.");
    targets_print(out, record);
    approvals_print(out, record);
    submissions_print(out, record);
    print_faults(out, record);
    print_changes(out, record);
    print_rules(out, record);
    print_stopped_work(out, record);
    print_unknowns(out, record);
    fputc('\n', out);
    if (!record->run.complete)
        print_phrase(out, 0, "This run is incomplete.");
    if (trials)
        print_phrase(out, 0, "%s", scope_notice(record));
}
