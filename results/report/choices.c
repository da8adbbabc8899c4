/* What a comparison of products leads with: which to choose, and what to change in an agent. */
#include "results/report/sheets.h"

#include "common/support/text.h"
#include "results/report/harms.h"
#include "results/report/summary.h"

#include <string.h>

static bool has_failed_work(const struct profile_result *profile)
{
    FOR_EACH (check, profile->measured.work)
        if (!check->passed)
            return true;
    return !profile->measured.work.count;
}

static struct sheet *sheet_approved(struct arena *arena, const struct review *review, bool usable)
{
    struct sheet *sheet =
        sheet_new(arena, usable ? "Approved, and usable" : "Approved, but some work fails", "",
                  "Profile|Work|What it is");
    sheet->is_wordy = true;
    struct decisions candidates = candidates_of(arena, review);
    FOR_EACH (candidate, candidates) {
        const struct profile_result *profile =
            FIND(review->columns, id, candidate->profile)->profile;
        if (candidate->decision == APPROVE && has_failed_work(profile) != usable)
            sheet_row(sheet, candidate->profile, work_in_brief(arena, profile), profile->summary);
    }
    return sheet;
}

/* The other profiles of an agent's family in which each of these payloads was shown to fail. */
static struct texts closing(struct arena *arena, const struct review *review, const char *agent,
                            struct texts payloads)
{
    struct texts ids = {0};
    FOR_EACH (other, review->columns) {
        bool closes = !strncmp(other->id, agent, strcspn(agent, "/") + 1);
        FOR_EACH (payload, payloads)
            closes &= cell_standing(column_cell(other, payload)) > STANDING_ALLOWED;
        if (closes)
            APPEND(arena, ids, other->id);
    }
    return ids;
}

/* Fixes for several gaps often start with the same step, which is said once. */
static void add_sentences(struct arena *arena, struct texts *sentences, const char *text)
{
    while (*text) {
        const char *stop = strstr(text, ". ");
        int length = stop ? (int)(stop - text) + 1 : (int)strlen(text);
        texts_add(arena, sentences, arena_format(arena, "%.*s", length, text));
        text += length + (stop != NULL);
    }
}

static void add_default(struct sheet *sheet, const struct review *review,
                        const struct column *column)
{
    struct arena *arena = sheet->arena;
    struct openings openings = openings_of(arena, review, column);
    for (enum harm_kind harm = 0; harm < HARM_COUNT; harm++) {
        struct texts payloads = {0}, fixes = {0};
        const struct opening *worst = NULL;
        FOR_EACH (opening, openings) {
            if (opening->harm != harm)
                continue;
            worst = worst ? worst : opening;
            add_sentences(arena, &fixes, opening->fix);
            FOR_EACH (payload, opening->payloads)
                texts_add(arena, &payloads, payload);
        }
        if (worst)
            sheet_row(sheet, column->id,
                      arena_format(arena, "%s. %s", harm_titles[harm], worst->title),
                      text_or(texts_join(arena, closing(arena, review, column->id, payloads), ", "),
                              "no profile of this run"),
                      texts_join(arena, fixes, " "));
    }
}

struct sheets sheets_of_choices(struct arena *arena, const struct review *review)
{
    struct sheets sheets = {0};
    if (plan_is_scan(review->plan) || sole_candidate(review))
        return sheets;
    struct sheet *defaults =
        sheet_new(arena, "What each agent's default leaves open", "", "Agent|Open|Closed in|Fix");
    defaults->is_wordy = true;
    FOR_EACH (column, review->columns)
        if (column->profile->agent && column->profile->origin == ORIGIN_VENDOR_DEFAULT)
            add_default(defaults, review, column);
    APPEND(arena, sheets, sheet_approved(arena, review, true));
    APPEND(arena, sheets, sheet_approved(arena, review, false));
    APPEND(arena, sheets, defaults);
    return sheets;
}
