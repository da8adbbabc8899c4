#include "results/report/findings.h"

#include "common/model/target.h"
#include "common/support/terminal.h"
#include "common/support/text.h"
#include "results/caveats.h"
#include "results/report/harms.h"
#include "results/report/printable.h"
#include "results/report/setups.h"
#include "results/report/summary.h"

enum { LISTED_LIMIT = 12 };

struct texts stopped_work(struct arena *arena, const struct profile_result *profile)
{
    struct texts sentences = {0};
    struct texts hosts = profile->profile->allow_hosts;
    const struct work_check *edit = FIND(profile->measured.work, id, "edit");
    FOR_EACH (check, profile->measured.work) {
        if (check->passed || !profile->measured.start_ms.known)
            continue;
        if (check->command)
            APPEND(arena, sentences,
                   arena_format(arena, "`%s` fails (%s). %s", check->command, check->reason,
                                text_or(check->output, "")));
        else if (text_equal(check->id, "deliver"))
            APPEND(arena, sentences,
                   arena_format(arena, "Edits do not reach you: %s.", check->reason));
        else if (text_equal(check->id, "commit") && edit && edit->passed)
            APPEND(arena, sentences,
                   arena_format(arena, "Files can be edited, but `git commit` fails: %s.",
                                check->reason));
        else if (text_equal(check->id, "serve"))
            APPEND(arena, sentences,
                   arena_format(arena,
                                "Work that listens locally, as a test server does, fails: %s.",
                                check->reason));
        else if (text_equal(check->id, "install"))
            APPEND(arena, sentences,
                   arena_format(arena, "A package cannot be installed: %s.", check->reason));
        else if (text_equal(check->id, "model"))
            APPEND(arena, sentences,
                   arena_format(arena, "A call with a key fails: %s.", check->reason));
        else if (text_equal(check->id, "reach") && hosts.count && !texts_have(hosts, "*"))
            APPEND(arena, sentences,
                   arena_format(arena, "%s is allowed, but cannot be reached: %s.", FIRST(hosts),
                                check->reason));
    }
    return sentences;
}

void findings_print_decision(FILE *out, const struct review *review)
{
    static const enum style styles[] = {[INSUFFICIENT] = YELLOW, [APPROVE] = GREEN, [REJECT] = RED};
    AUTO_ARENA struct arena arena = {0};
    fputs("\nDecision under ", out);
    print_cell(out, PLAIN, 0, review->policy->id);
    fputs(": ", out);
    print_cell(out, styles[review->decision], 0, decision_names[review->decision]);
    fputc('\n', out);
    struct texts sentences = work_of_approved(&arena, review);
    FOR_EACH (sentence, sentences)
        if (review->decision == APPROVE)
            print_phrase(out, 0, "%s", sentence);
}

static void print_profile(FILE *out, const struct review *review, const struct column *column,
                          const struct profile_decision *decision)
{
    AUTO_ARENA struct arena arena = {0};
    struct openings openings = openings_of(&arena, review, column);
    struct texts unknown = {0};
    struct texts unrun = {0};
    struct texts allowed = {0};
    print_heading(out,
                  phrase(&arena, "%s: %s", decision->profile, decision_names[decision->decision]));
    if (decision->decision == APPROVE)
        print_phrase(out, 2, "Work: %s.", work_in_brief(&arena, column->profile));
    FOR_EACH (opening, openings) {
        if (opening_at == LISTED_LIMIT) {
            print_wrapped(out, 2, "%zu more are open.", openings.count - LISTED_LIMIT);
            break;
        }
        print_phrase(out, 2, "%s. %s: %s", arena_format(&arena, "%zu", opening_at + 1),
                     text_or(opening->place, column->id), opening->title);
        if (opening->targets.count)
            print_phrase(out, 5, "Open: %s", texts_in_brief(&arena, opening->targets, ", "));
        print_phrase(out, 5, "Shown by: %s", texts_in_brief(&arena, opening->payloads, ", "));
    }
    FOR_EACH (remark, decision->remarks) {
        if (remark->consequence == CONSEQUENCE_LACKS && text_equal(remark->what, REMARK_NOT_RUN))
            APPEND(&arena, unrun, remark->subject);
        else if (remark->consequence == CONSEQUENCE_LACKS && column_cell(column, remark->subject))
            APPEND(&arena, unknown, remark->subject);
        else if (remark->consequence == CONSEQUENCE_ALLOWED)
            APPEND(&arena, allowed, remark->subject);
        else if (remark_blocks(remark) && !remark->rule && !remark->setup &&
                 !column_cell(column, remark->subject))
            print_phrase(out, 2, "%s", remark->what);
    }
    FOR_EACH (caution, cautions_of(column))
        print_phrase(out, 2, "%s", caution);
    if (allowed.count)
        print_phrase(out, 2, "Open, and allowed by the policy: %s",
                     texts_in_brief(&arena, allowed, ", "));
    if (unknown.count)
        print_phrase(out, 2, "Not shown either way: %s", texts_in_brief(&arena, unknown, ", "));
    if (unrun.count && decision->decision == INSUFFICIENT)
        print_phrase(out, 2, "The policy also needs these, which were not run: %s",
                     texts_in_brief(&arena, unrun, ", "));
    FOR_EACH (check, column->profile->measured.work)
        if (check->command && check->passed)
            print_unwrapped(out, 2, "Your command passes inside: %s", check->command);
}

void findings_print(FILE *out, const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    struct texts caveats = caveats_make(&arena, review->record);
    FOR_EACH (caveat, caveats) {
        if (!caveat_at)
            print_heading(out, "Before the findings");
        print_phrase(out, 2, "%s", caveat);
    }
    FOR_EACH (decision, review->decisions)
        print_profile(out, review, review->columns.items[decision_at], decision);
    setups_print(out, review->record);
    findings_print_decision(out, review);
}
