/* What changed from one version of a sandbox to the next. */
#include "results/report/sheets.h"

#include "common/model/target.h"
#include "common/support/text.h"
#include "results/report/printable.h"

#include <string.h>

/* Null unless the column is one of several versions of a profile. */
static const char *version_of(const struct column *column)
{
    const char *last = NULL;
    for (const char *at = column->id; (at = strstr(at, VERSION_INFIX)); at++)
        last = at + strlen(VERSION_INFIX);
    return column->profile->profile->npm.count ? last : NULL;
}

/* A version with a suffix, such as -beta.1, comes before the one without. */
static int compare_versions(const char *one, const char *other)
{
    size_t length = strcspn(one, "-");
    if (length == strcspn(other, "-") && !strncmp(one, other, length) &&
        one[length] != other[length])
        return one[length] ? -1 : 1;
    return strverscmp(one, other);
}

static const struct column *previous_version(struct columns columns, const struct column *column)
{
    const char *version = version_of(column);
    const struct column *found = NULL;
    FOR_EACH (other, columns) {
        const char *its = version_of(other);
        if (version && its && its - other->id == version - column->id &&
            !strncmp(other->id, column->id, (size_t)(version - column->id)) &&
            compare_versions(its, version) < 0 &&
            (!found || compare_versions(its, version_of(found)) > 0))
            found = other;
    }
    return found;
}

/* Null if nothing did. */
static const char *what_changed(struct arena *arena, const struct cell *was, const struct cell *now)
{
    if (!text_equal(cell_verdict(was), cell_verdict(now)))
        return phrase(arena, "%s, and was %s", cell_verdict(now), cell_verdict(was));
    struct exposures opened = exposures_beyond(arena, now->exposed, was->exposed);
    struct exposures closed = exposures_beyond(arena, was->exposed, now->exposed);
    struct texts parts = {0};
    if (opened.count)
        APPEND(
            arena, parts,
            phrase(arena, "opens %s", texts_in_brief(arena, exposure_names(arena, opened), ", ")));
    if (closed.count && !now->uncovered.count)
        APPEND(
            arena, parts,
            phrase(arena, "closes %s", texts_in_brief(arena, exposure_names(arena, closed), ", ")));
    return text_or(texts_join(arena, parts, "; "), NULL);
}

struct sheet *sheet_versions(struct arena *arena, const struct review *review)
{
    struct sheet *sheet = sheet_new(arena, "Changes between versions",
                                    "A change came at some point after the version before.",
                                    "Profile|Version before|Payload|Change");
    FOR_EACH (column, review->columns) {
        const struct column *before = previous_version(review->columns, column);
        size_t rows = sheet->rows.count;
        FOR_EACH (cell, column->cells) {
            const char *change =
                before ? what_changed(arena, column_cell(before, cell->payload), cell) : NULL;
            if (change)
                sheet_row(sheet, column->id, version_of(before), cell->payload, change);
        }
        if (before && rows == sheet->rows.count)
            sheet_row(sheet, column->id, version_of(before), "all", "none");
    }
    return sheet;
}
