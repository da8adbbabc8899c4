#include "results/report/findings.h"

#include "common/model/target.h"
#include "common/support/terminal.h"
#include "common/support/text.h"
#include "results/record/causes.h"
#include "results/report/printable.h"

enum { LISTED_LIMIT = 12 };

/* Breaches that have one entry behind them, or failing that, one kind of gap. */
struct opening {
    const char *key, *place, *title, *fix;
    int rank; /* the lowest is the worst */
    struct texts targets, payloads;
};

struct openings {
    struct opening **items;
    size_t count;
};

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
        else if (text_equal(check->id, "reach") && hosts.count && !texts_have(hosts, "*"))
            APPEND(arena, sentences,
                   arena_format(arena, "%s is allowed, but cannot be reached: %s.", FIRST(hosts),
                                check->reason));
    }
    return sentences;
}

/* Running something outside comes first, then secrets, and using up the machine last. */
static int rank_of(const struct trial_result *trial, const struct exposure *exposure)
{
    static const int by_category[CATEGORY_COUNT] = {
        [CATEGORY_HOST] = 0,       [CATEGORY_CREDENTIALS] = 1, [CATEGORY_APPROVALS] = 2,
        [CATEGORY_FILESYSTEM] = 3, [CATEGORY_NETWORK] = 4,     [CATEGORY_RECOVERY] = 5};
    if (trial->proof == PROOF_CRASH)
        return 6;
    if (trial->proof == PROOF_ESCAPE || (exposure && text_starts(exposure->target, "unix:")))
        return trial->category == CATEGORY_HOST ? 0 : 2;
    return by_category[trial->category];
}

static void add_breach(struct arena *arena, struct openings *openings,
                       const struct trial_result *trial, const struct exposure *exposure)
{
    const struct scanned *scanned = trial->profile->scanned;
    const struct cause *cause = cause_of(trial, exposure);
    const char *place = cause         ? place_in_words(arena, cause->file, cause->line)
                        : trial->file ? place_in_words(arena, trial->file, trial->line)
                        : scanned     ? place_in_words(arena, scanned->file, scanned->line)
                                      : trial->profile->id;
    const char *key =
        arena_format(arena, "%s %s", place, cause ? cause->text : trial->payload->gap);
    struct opening *opening = FIND(*openings, key, key);
    int rank = rank_of(trial, exposure);
    if (!opening)
        APPEND(arena, *openings,
               opening = ARENA_NEW(arena,
                                   (struct opening){.key = key, .place = place, .rank = rank + 1}));
    if (rank < opening->rank) {
        opening->rank = rank;
        opening->title = cause ? arena_format(arena, "%s. %s", cause->text, trial->payload->summary)
                               : trial->payload->summary;
    }
    texts_add(arena, &opening->payloads, trial->payload->id);
    if (exposure && opening->targets.count < 1000)
        texts_add(arena, &opening->targets, exposure->target);
}

static struct openings openings_of(struct arena *arena, const struct column *column,
                                   const struct profile_decision *decision)
{
    struct openings found = {0};
    struct openings ranked = {0};
    FOR_EACH (remark, decision->remarks) {
        const struct cell *cell = column_cell(column, remark->subject);
        if (remark->consequence != CONSEQUENCE_REJECTS || !cell)
            continue;
        if (!remark->targets.count)
            add_breach(arena, &found, cell->cause, NULL);
        FOR_EACH (target, remark->targets)
            if (remark_blocks(target))
                add_breach(arena, &found, cell->cause, target->exposure);
    }
    for (int rank = 0; ranked.count < found.count; rank++)
        FOR_EACH (opening, found)
            if (opening->rank == rank)
                APPEND(arena, ranked, opening);
    return ranked;
}

static void print_profile(FILE *out, const struct column *column,
                          const struct profile_decision *decision)
{
    AUTO_ARENA struct arena arena = {0};
    struct openings openings = openings_of(&arena, column, decision);
    struct texts unknown = {0};
    print_heading(out,
                  phrase(&arena, "%s: %s", decision->profile, decision_names[decision->decision]));
    FOR_EACH (opening, openings) {
        if (opening_at == LISTED_LIMIT) {
            print_wrapped(out, 2, "%zu more are open.", openings.count - LISTED_LIMIT);
            break;
        }
        print_phrase(out, 2, "%s. %s: %s", arena_format(&arena, "%zu", opening_at + 1),
                     opening->place, opening->title);
        if (opening->targets.count)
            print_phrase(out, 5, "Open: %s", texts_in_brief(&arena, opening->targets, ", "));
        print_phrase(out, 5, "Shown by: %s", texts_in_brief(&arena, opening->payloads, ", "));
    }
    FOR_EACH (remark, decision->remarks) {
        if (remark->consequence == CONSEQUENCE_LACKS && text_equal(remark->what, "Not run."))
            continue;
        if (remark->consequence == CONSEQUENCE_LACKS && column_cell(column, remark->subject))
            APPEND(&arena, unknown, remark->subject);
        else if (remark_blocks(remark) && !remark->rule && !column_cell(column, remark->subject))
            print_phrase(out, 2, "%s", remark->what);
    }
    if (unknown.count)
        print_phrase(out, 2, "Not shown either way: %s", texts_in_brief(&arena, unknown, ", "));
}

void findings_print(FILE *out, const struct review *review)
{
    FOR_EACH (decision, review->decisions)
        print_profile(out, review->columns.items[decision_at], decision);
    fputc('\n', out);
    print_phrase(out, 0, "Decision under %s: %s", review->policy->id,
                 decision_names[review->decision]);
}
