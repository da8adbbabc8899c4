/* RFC 4180, with a row for each trial. */
#include "results/report/formats.h"

#include "common/json.h"
#include "common/text.h"

#include <string.h>

static const char columns[] =
    "profile payload category proof repeat verdict reason fix note policy effect key";

/* A spreadsheet would run a field that starts like a formula; an apostrophe makes it text. */
static void write_field(FILE *out, const char *text)
{
    char first = text[strspn(text, " ")];
    fputs(first && strchr("=+-@", first) ? "\"'" : "\"", out);
    for (; *text; text++) {
        /* So would one that splits lines at semicolons, whatever the quotes say. */
        bool splits = *text == ';' && strspn(text + 1 + strspn(text + 1, " "), "=+-@");
        fputc(*text, out);
        fputs(*text == '"' ? "\"" : splits ? "'" : "", out);
    }
    fputc('"', out);
}

/* A table has no place above its rows, so each row carries the notices that concern it. */
static json_t *note_on(const struct review *review, const json_t *trial)
{
    const char *why = release_correction(review->release->version, get_text(trial, "payload"));
    json_auto_t *parts = make("[O*, O*]", json_array_get(review->notices, 0), get(trial, "note"));
    if (why)
        push(parts, make_format("Corrected since, because %s.", why));
    AUTO_FREE char *note = join(parts, " ");
    return make_text(note);
}

void write_csv(FILE *out, const struct review *review)
{
    json_auto_t *names = split_words(columns);
    AUTO_FREE char *header = join(names, ",");
    fprintf(out, "%s\r\n", header);
    EACH (trial, get(review->record, "trials")) {
        json_auto_t *row = json_copy(trial);
        put(row, "repeat", make_format("%lld", get_number(trial, "repeat")));
        put(row, "note", note_on(review, trial));
        put_text(row, "policy", get_text(review->policy, "id"));
        put_text(
            row, "effect",
            get_text(finding_on(review, get_text(trial, "profile"), get_text(trial, "payload")),
                     "effect"));
        EACH (name, names) {
            write_field(out, get_text(row, text_of(name)));
            fputs(name_at + 1 < json_array_size(names) ? "," : "\r\n", out);
        }
    }
}
