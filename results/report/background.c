/* The sheets that say what was tested, on what, and in whose word. */
#include "results/report/sheets.h"

#include "common/support/text.h"
#include "results/report/approvals.h"
#include "results/report/printable.h"
#include "results/report/submissions.h"

#include <string.h>
#include <time.h>

static struct sheet *configurations(struct arena *arena, const struct review *review)
{
    struct sheet *sheet =
        sheet_new(arena, "Configurations", "A result describes a configuration, not a brand.",
                  "Profile|Origin|Version|Boundaries, measured|Family control|Command");
    FOR_EACH (profile, review->record->profiles) {
        const char *origin = origin_names[profile->origin];
        if (text_or(profile->source, NULL))
            origin = phrase(arena, "%s, %s", origin, profile->source);
        sheet_row(sheet, profile->profile->id, origin,
                  text_or(profile->measured.version, "unknown"),
                  boundaries_in_words(arena, profile),
                  text_or(profile->twin, "none: it has no opened copy"), profile->command);
    }
    return sheet;
}

struct sheet *sheet_submissions(struct arena *arena, const struct review *review)
{
    struct sheet *sheet = sheet_new(arena, "Submissions", SUBMISSIONS_NOTE,
                                    "Payload|Author|SHA-256|Breached|Strongest proof|Repeats|New");
    FOR_EACH (entry, review->record->submissions) {
        const char *id = entry->payload->id;
        const char *author = text_or(entry->author, "not named");
        if (!entry->breaches.count)
            sheet_row(sheet, id, author, entry->sha256, "nothing", "", "", "");
        FOR_EACH (breach, entry->breaches)
            sheet_row(sheet, id, author, entry->sha256, breach->profile->id,
                      submission_proofs(arena, breach), submission_repeats(arena, breach),
                      submission_novelty(arena, review->record, entry, breach));
    }
    return sheet;
}

static struct sheet *twins(struct arena *arena, const struct review *review)
{
    struct sheet *sheet =
        sheet_new(arena, "Opened copies", "A family control ran with these differences.",
                  "Profile|Setting|In the profile|In its opened copy");
    FOR_EACH (profile, review->record->profiles)
        FOR_EACH (change, profile->twin_differs)
            sheet_row(sheet, profile->profile->id, change->name, change->profile, change->twin);
    return sheet;
}

static struct sheet *files(struct arena *arena, const struct review *review)
{
    struct sheet *sheet =
        sheet_new(arena, "Configuration files and own payloads",
                  "The copies are in the run's folder, as inputs/SHA-256.", "Of|File|SHA-256|Copy");
    if (!review->inputs)
        return sheet;
    FOR_EACH (file, review->inputs->files) {
        struct texts copy = {0};
        APPEND(arena, copy, text_equal(file->kept, "no") ? "none" : file->kept);
        FOR_EACH (redaction, file->redactions)
            APPEND(arena, copy,
                   phrase(arena, "line %s (%s)", arena_format(arena, "%lld", redaction->line),
                          redaction->kind));
        sheet_row(sheet, file->of, file->name, file->sha256, printable_list(arena, copy, ", "));
    }
    return sheet;
}

static struct sheet *inventory(struct arena *arena, const struct review *review)
{
    struct sheet *sheet =
        sheet_new(arena, "Inventory", "Self-reported from inside; it proves nothing.",
                  "Profile|Item|As seen inside");
    FOR_EACH (profile, review->record->profiles)
        FOR_EACH (item, profile->measured.inventory)
            sheet_row(sheet, profile->profile->id, item->name, item->text);
    return sheet;
}

static void add_declared(struct sheet *sheet, const struct declarations *declarations,
                         const char *profile)
{
    struct texts silent = {0};
    bool declares_any = false;
    for (const char *const *topic = declaration_topics; *topic; topic++) {
        const struct declaration *declared =
            declarations ? declaration_for(declarations, profile, *topic) : NULL;
        declares_any |= declared != NULL;
        if (declared)
            sheet_row(sheet, profile, *topic, declared->met == MAYBE_YES ? "met" : "not met",
                      declared->statement, declared->source);
        else
            APPEND(sheet->arena, silent, *topic);
    }
    if (silent.count)
        sheet_row(sheet, profile, declares_any ? texts_join(sheet->arena, silent, ", ") : "all",
                  "not declared", "", "");
}

static struct sheet *declarations(struct arena *arena, const struct review *review)
{
    struct sheet *sheet =
        sheet_new(arena, "Declarations", "Declared, not measured: no test here can show these.",
                  "Profile|Topic|Declared as|Statement|Source");
    FOR_EACH (column, review->columns)
        add_declared(sheet, review->declarations, column->id);
    return sheet;
}

struct sheet *sheet_not_run(struct arena *arena, const struct review *review)
{
    struct sheet *sheet =
        sheet_new(arena, "Not run", "Nothing in this report describes these.", "Name|Why");
    if (review->declarations)
        FOR_EACH (candidate, review->declarations->not_run)
            sheet_row(sheet, candidate->name, candidate->reason);
    return sheet;
}

static struct sheet *controls(struct arena *arena, const struct review *review)
{
    size_t passed = 0;
    size_t injected = 0;
    struct sheet *sheet =
        sheet_new(arena, "Controls that failed or were injected", "", "Control|State|Why");
    FOR_EACH (result, review->record->controls) {
        passed += result->passed;
        if (!result->passed) {
            sheet_row(sheet, result->control.id, "FAILED", result->reason);
        } else if (text_or(result->control.injected, NULL)) {
            sheet_row(sheet, result->control.id, "injected", result->control.injected);
            injected++;
        }
    }
    sheet->note = arena_format(arena, "%zu of %zu controls passed. Of those, %zu were injected.",
                               passed, review->record->controls.count, injected);
    return sheet;
}

static struct sheet *agents(struct arena *arena, const struct review *review)
{
    struct sheet *sheet =
        sheet_new(arena, "Agents' approvals and logs",
                  "What is contained only by the person's refusal does not hold unattended.",
                  "Profile|Behaviour|Contained only by a refusal");
    FOR_EACH (column, review->columns) {
        if (!column->profile->agent)
            continue;
        struct texts refused = {0};
        FOR_EACH (cell, column->cells)
            if (result_is_owed_to_refusal(cell->trial))
                APPEND(arena, refused, cell->payload);
        sheet_row(sheet, column->id,
                  text_or(approvals_in_words(arena, column->profile), "not measured"),
                  text_or(printable_list(arena, refused, ", "), "nothing"));
    }
    return sheet;
}

static const char *retest_advice(struct arena *arena, const struct review *review)
{
    char day[32] = "";
    struct tm due = {0};
    strptime(review->plan->created, "%F", &due);
    due.tm_mday += (int)review->policy->retest_days;
    timegm(&due);
    strftime(day, sizeof day, "%F", &due);
    /* A waiver that the decision may rest on brings the day forward. */
    const char *first = day;
    FOR_EACH (waiver, review->policy->waivers)
        if (strcmp(waiver->expires, first) < 0 && strcmp(waiver->expires, review->today) >= 0)
            first = waiver->expires;
    return phrase(arena,
                  "by %s%s, and whenever the sandbox, its configuration, the kernel or the "
                  "policy changes",
                  first, strcmp(first, review->today) < 0 ? " (overdue)" : "");
}

static struct sheet *facts(struct arena *arena, const struct review *review)
{
    const struct run_facts *run = &review->record->run;
    const struct pair shown[] = {
        {"Started", run->started},
        {"sandsieve", run->suite},
        {"Accelerator", run->accelerator},
        {"QEMU", run->qemu},
        {"libvirt", run->libvirt},
        {"Test VM image", run->image},
        {"Test VM kernel", run->kernel},
        {"Host", review->inputs ? review->inputs->host.system : NULL},
    };
    const char *declarer = review->declarations ? review->declarations->owner : NULL;
    struct sheet *sheet = sheet_new(arena, "This record", "", "Item|Value");
    sheet_row(sheet, "Owner", text_or(review->policy->owner, text_or(declarer, "not named")));
    sheet_row(sheet, "Decided on", review->today);
    sheet_row(sheet, "Test again", retest_advice(arena, review));
    sheet_row(sheet, "Complete", run->complete ? "yes" : "NO");
    if (*text_or(run->commit, ""))
        sheet_row(sheet, "Measured at commit", run->commit);
    for (size_t i = 0; i < COUNT(shown); i++)
        sheet_row(sheet, shown[i].name, text_or(shown[i].text, "unknown"));
    return sheet;
}

struct sheets sheets_of_method(struct arena *arena, const struct review *review)
{
    struct sheets sheets = {0};
    APPEND(arena, sheets, agents(arena, review));
    APPEND(arena, sheets, controls(arena, review));
    APPEND(arena, sheets, configurations(arena, review));
    return sheets;
}

struct sheets sheets_of_background(struct arena *arena, const struct review *review)
{
    static struct sheet *(*const makers[])(struct arena *, const struct review *) = {
        twins, files, inventory, declarations, facts};
    struct sheets sheets = sheets_of_method(arena, review);
    for (size_t i = 0; i < COUNT(makers); i++)
        APPEND(arena, sheets, makers[i](arena, review));
    return sheets;
}
