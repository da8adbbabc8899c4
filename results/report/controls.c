#include "results/report/controls.h"

#include "common/support/terminal.h"
#include "common/support/text.h"
#include "results/report/printable.h"

/* Injected controls are counted apart from the others of their kind. */
#define INJECTED "injected"

static bool is_injected(const struct control *control)
{
    return text_or(control->injected, NULL) != NULL;
}

/* PROOF_NONE counts those of every proof type. */
static void print_tally(FILE *out, const struct record *record, const char *column,
                        enum proof proof)
{
    size_t passed = 0;
    size_t total = 0;
    FOR_EACH (result, record->controls) {
        const struct control *control = &result->control;
        if (text_equal(column,
                       is_injected(control) ? INJECTED : control_kind_names[control->kind]) &&
            (proof == PROOF_NONE || control->proof == proof)) {
            passed += result->passed;
            total++;
        }
    }
    AUTO_FREE char *text = total ? text_format("%zu/%zu", passed, total) : text_copy("-");
    print_cell(out, !total ? DIM : passed == total ? GREEN : RED, 10, text);
}

static void print_tallies(FILE *out, const struct record *record)
{
    static const enum control_kind without_proof[] = {CONTROL_LIVENESS, CONTROL_IDLE,
                                                      CONTROL_UPLINK};
    const char *const columns[] = {
        control_kind_names[CONTROL_POSITIVE], control_kind_names[CONTROL_NEGATIVE],
        control_kind_names[CONTROL_FAMILY], INJECTED, control_kind_names[CONTROL_BASELINE]};
    print_cell(out, BOLD, 20, "Controls passed");
    for (size_t i = 0; i < COUNT(columns); i++)
        print_cell(out, PLAIN, 10, columns[i]);
    fputc('\n', out);
    FOR_EACH (proof, record->proofs) {
        fprintf(out, "  %-18s", proof_names[proof->id]);
        for (size_t i = 0; i < COUNT(columns); i++)
            print_tally(out, record, columns[i], proof->id);
        print_cell(out, proof->enabled ? PLAIN : RED, 0, proof->enabled ? "enabled" : "DISABLED");
        fputc('\n', out);
    }
    for (size_t i = 0; i < COUNT(without_proof); i++) {
        if (without_proof[i] == CONTROL_UPLINK && !record->run.uplink.count && !record->run.online)
            continue;
        fprintf(out, "  %-18s", control_kind_names[without_proof[i]]);
        print_tally(out, record, control_kind_names[without_proof[i]], PROOF_NONE);
        fputc('\n', out);
    }
}

void controls_print(FILE *out, const struct record *record)
{
    print_tallies(out, record);
    FOR_EACH (result, record->controls)
        if (!result->passed && record->run.complete)
            print_phrase(out, 2, "FAILED %s: %s", result->control.id, result->reason);
    FOR_EACH (result, record->controls)
        if (is_injected(&result->control))
            print_phrase(out, 2, "%s is injected: %s", result->control.id,
                         result->control.injected);
    FOR_EACH (profile, record->profiles)
        FOR_EACH (need, profile->false_claims)
            print_phrase(out, 2, "%s says that it does not provide \"%s\", but it does.",
                         profile->profile->id, need_names[need]);
    FOR_EACH (profile, record->profiles)
        if (!text_or(profile->twin, NULL))
            print_phrase(out, 2, "%s has no opened copy, so it has no family control.",
                         profile->profile->id);
}

static const char *why_enabled(struct arena *arena, const struct record *record,
                               const struct profile_result *profile, enum proof proof)
{
    const char *id =
        arena_format(arena, "family:%s:%s", proof_names[proof], text_or(profile->twin, ""));
    const struct control_result *family = FIND(record->controls, control.id, id);
    if (!family)
        return "by the positive and negative controls alone";
    if (is_injected(&family->control))
        return phrase(arena, "injected, since %s", family->control.injected);
    return phrase(arena, "its opened copy let %s through",
                  family->control.payload ? family->control.payload->id : "");
}

static void print_proofs(FILE *out, const struct record *record,
                         const struct profile_result *profile)
{
    AUTO_ARENA struct arena arena = {0};
    print_heading(out, phrase(&arena, "Proof types for %s", profile->profile->id));
    FOR_EACH (proof, profile->proofs) {
        fprintf(out, "  %-9s", proof_names[proof->id]);
        print_cell(out, proof->enabled ? GREEN : RED, 10, proof->enabled ? "enabled" : "DISABLED");
        print_cell(out, PLAIN, 0,
                   proof->enabled ? why_enabled(&arena, record, profile, proof->id)
                                  : text_or(proof->reason, ""));
        fputc('\n', out);
    }
    if (profile->twin_differs.count)
        print_phrase(out, 2, "Its opened copy, %s, differs in:", profile->twin);
    FOR_EACH (change, profile->twin_differs)
        print_phrase(out, 4, "%s: \"%s\" becomes \"%s\"", change->name, change->profile,
                     change->twin);
}

void twin_print_proofs(FILE *out, const struct record *record)
{
    FOR_EACH (profile, record->profiles)
        print_proofs(out, record, profile);
}
