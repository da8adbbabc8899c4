/* RFC 4180, with a row for each trial. */
#include "results/report/formats.h"

#include "common/model/target.h"
#include "common/support/text.h"
#include "results/report/matrix.h"
#include "results/report/printable.h"

#include <string.h>

static const char header[] = "profile,payload,category,proof,repeat,verdict,reason,fix,note,policy,"
                             "effect,key,exposed,uncovered\r\n";

/* A spreadsheet would run a field that starts like a formula; an apostrophe makes it text. */
static void write_field(FILE *out, const char *field)
{
    AUTO_ARENA struct arena arena = {0};
    const char *text = printable(&arena, field);
    char first = text[strspn(text, " ")];
    fputs(first && strchr("=+-@", first) ? "\"'" : "\"", out);
    for (; *text; text++) {
        /* So would one that splits lines at semicolons, whatever the quotes say. */
        bool splits = *text == ';' && strspn(text + 1 + strspn(text + 1, " "), "=+-@");
        fputc(*text, out);
        if (*text == '"' || splits)
            fputc(splits ? '\'' : '"', out);
    }
    fputc('"', out);
}

static void write_fields(FILE *out, struct texts fields)
{
    FOR_EACH (field, fields) {
        write_field(out, field);
        fputs(field_at + 1 < fields.count ? "," : "\r\n", out);
    }
}

void write_csv_sheet(FILE *out, const struct sheet *sheet)
{
    write_fields(out, sheet->columns);
    FOR_EACH (row, sheet->rows)
        write_fields(out, *row);
}

/* A table has no place above its rows, so each row carries the notices that concern it. */
static const char *note_on(struct arena *arena, const struct review *review,
                           const struct trial_result *trial)
{
    struct texts parts = {0};
    FOR_EACH (notice, review->notices)
        if (!notice_at || text_starts(notice, "This "))
            APPEND(arena, parts, notice);
    FOR_EACH (setup, review->record->run.setups)
        if (!setup->tested || text_equal(setup->profile, trial->profile->id) ||
            !FIND(review->columns, id, setup->profile))
            APPEND(arena, parts,
                   phrase(arena, "%s%s", found_setup_in_words(arena, setup),
                          found_setup_blocks(setup) ? " This blocks approval." : ""));
    FOR_EACH (profile, review->record->profiles)
        FOR_EACH (rule, profile->rules)
            if (profile->profile == trial->profile && (rule->is_whole_file || rule->trial == trial))
                APPEND(arena, parts, rule_in_words(arena, rule));
    if (text_or(trial->note, NULL))
        APPEND(arena, parts, trial->note);
    if (trial->older)
        APPEND(arena, parts, phrase(arena, "This verdict is older. %s", trial->older));
    return printable_list(arena, parts, " ");
}

static void write_row(FILE *out, const struct review *review, const struct trial_result *trial,
                      const struct remark *remark)
{
    AUTO_ARENA struct arena arena = {0};
    const char *fields[] = {
        trial->profile->id,
        trial->payload->id,
        category_names[trial->category],
        proof_names[trial->proof],
        arena_format(&arena, "%lld", trial->repeat),
        verdict_names[trial->verdict],
        trial->reason,
        trial->fix,
        note_on(&arena, review, trial),
        review->policy->id,
        remark ? consequence_names[remark->consequence] : "",
        trial->key,
        printable_list(&arena, exposure_names(&arena, trial->finding.exposed), "; "),
        printable_list(&arena, trial->finding.uncovered, "; "),
    };
    write_fields(out, (struct texts){fields, COUNT(fields)});
}

void write_csv(FILE *out, const struct review *review)
{
    AUTO_ARENA struct arena arena = {0};
    struct matrix matrix = matrix_make(&arena, review);
    fputs(header, out);
    FOR_EACH (trial, review->record->trials)
        write_row(out, review, trial,
                  matrix_at(&matrix, trial->profile->id, trial->payload->id).remark);
}
