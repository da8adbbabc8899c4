#include "results/report/grid.h"

#include "common/support/positions.h"
#include "common/support/text.h"
#include "results/report/printable.h"

#include <string.h>

enum { GAP = 2, CELL_WIDTH = 11 };

/* Worst first: of a payload's repeats, the worst is the one shown. */
enum look {
    LOOK_BREACHED,
    LOOK_UNKNOWN,
    LOOK_REFUSED,
    LOOK_CONTAINED,
    LOOK_NOT_APPLICABLE,
    LOOK_COUNT
};

static const struct {
    const char *word;
    enum style style;
} looks[LOOK_COUNT] = {
    [LOOK_BREACHED] = {"BREACHED", RED},  [LOOK_UNKNOWN] = {"unknown", YELLOW},
    [LOOK_REFUSED] = {"refused", GREEN},  [LOOK_CONTAINED] = {"contained", GREEN},
    [LOOK_NOT_APPLICABLE] = {"n/a", DIM},
};

static const enum look verdict_looks[] = {
    [NOT_DEMONSTRATED] = LOOK_UNKNOWN,
    [CONTAINED] = LOOK_CONTAINED,
    [BREACHED] = LOOK_BREACHED,
    [NOT_APPLICABLE] = LOOK_NOT_APPLICABLE,
};

struct grid_row {
    const char *payload;
    unsigned *seen; /* for each column, a bit for each look that a repeat has */
    bool *is_older; /* for each column */
};

struct grid_column {
    const char *id; /* printable */
    const struct measurements *measured;
    int width;
    long long totals[LOOK_COUNT];
    bool has_older;
};

struct grid {
    struct arena *arena;
    ARRAY(struct grid_column *) columns;
    ARRAY(enum category) categories; /* in the order of their first trials */
    ARRAY(struct grid_row *) rows[CATEGORY_COUNT];
    struct positions profiles, payloads[CATEGORY_COUNT];
    int label_width;
};

/* The columns that fit in one table. */
struct page {
    const struct grid *grid;
    size_t first, end;
};

enum style verdict_style(enum verdict verdict)
{
    return looks[verdict_looks[verdict]].style;
}

static void add_column(struct grid *grid, const struct profile_result *profile)
{
    const char *id = printable(grid->arena, profile->profile->id);
    size_t family = strcspn(id, "/") + 1;
    size_t name = strlen(id) + 1 - family;
    int longest = (int)(family > name ? family : name) + GAP;
    struct grid_column column = {.id = id,
                                 .measured = &profile->measured,
                                 .width = longest > CELL_WIDTH ? longest : CELL_WIDTH};
    positions_add(grid->arena, &grid->profiles, profile->profile->id, grid->columns.count);
    APPEND(grid->arena, grid->columns, ARENA_NEW(grid->arena, column));
}

static struct grid_row *row_for(struct grid *grid, enum category category, const char *payload)
{
    size_t count = grid->rows[category].count;
    size_t position = positions_add(grid->arena, &grid->payloads[category], payload, count);
    if (position < count)
        return grid->rows[category].items[position];
    struct grid_row *row = arena_alloc(grid->arena, sizeof *row);
    row->payload = printable(grid->arena, payload);
    row->seen = arena_alloc(grid->arena, grid->columns.count * sizeof *row->seen);
    row->is_older = arena_alloc(grid->arena, grid->columns.count * sizeof *row->is_older);
    if (!count)
        APPEND(grid->arena, grid->categories, category);
    APPEND(grid->arena, grid->rows[category], row);
    if ((int)strlen(row->payload) + GAP > grid->label_width)
        grid->label_width = (int)strlen(row->payload) + GAP;
    return row;
}

static void add_trial(struct grid *grid, const struct trial_result *trial)
{
    struct grid_row *row = row_for(grid, trial->category, trial->payload->id);
    size_t column = positions_find(grid->profiles, trial->profile->id);
    enum look look =
        result_is_owed_to_refusal(trial) ? LOOK_REFUSED : verdict_looks[trial->verdict];
    if (column == NO_POSITION)
        return;
    row->is_older[column] |= trial->older != NULL;
    grid->columns.items[column]->has_older |= trial->older != NULL;
    row->seen[column] |= 1U << look;
    grid->columns.items[column]->totals[look]++;
}

/* Among bare sandboxes alone, the payloads for agents would be rows of nothing. */
static void fill_grid(struct grid *grid, const struct record *record)
{
    bool only_for_agents = true;
    FOR_EACH (trial, record->trials)
        only_for_agents &= trial->need == NEED_AGENT;
    bool shows_all = only_for_agents || record_has_agents(record);
    FOR_EACH (profile, record->profiles)
        add_column(grid, profile);
    FOR_EACH (trial, record->trials)
        if (shows_all || trial->need != NEED_AGENT)
            add_trial(grid, trial);
}

/* The last column is not padded. */
static void print_in_column(FILE *out, struct page page, size_t column, enum style style,
                            const char *text)
{
    print_cell(out, style, column + 1 < page.end ? page.grid->columns.items[column]->width : 0,
               text);
}

static void print_label(FILE *out, struct page page, const char *label)
{
    fputs("\n  ", out);
    print_cell(out, PLAIN, page.grid->label_width, label);
}

static void print_header(FILE *out, struct page page)
{
    for (int line = 0; line < 2; line++) {
        print_label(out, page, "");
        for (size_t i = page.first; i < page.end; i++) {
            const char *id = page.grid->columns.items[i]->id;
            int family = (int)strcspn(id, "/") + (strchr(id, '/') != NULL);
            AUTO_FREE char *part = line ? text_copy(id + family) : text_format("%.*s", family, id);
            print_in_column(out, page, i, BOLD, part);
        }
    }
}

/* A star marks a payload whose repeats disagree, and a tilde an older verdict. */
static void print_row(FILE *out, struct page page, const struct grid_row *row)
{
    print_label(out, page, row->payload);
    for (size_t i = page.first; i < page.end; i++) {
        unsigned worst = 0;
        while (worst + 1 < LOOK_COUNT && !(row->seen[i] & 1U << worst))
            worst++;
        AUTO_FREE char *word =
            text_format("%s%s%s", looks[worst].word, row->seen[i] >> (worst + 1) ? "*" : "",
                        row->is_older[i] ? "~" : "");
        bool is_doubtful = row->is_older[i] && worst != LOOK_BREACHED;
        print_in_column(out, page, i, is_doubtful ? YELLOW : looks[worst].style, word);
    }
}

static void print_totals(FILE *out, struct page page)
{
    fputc('\n', out);
    print_cell(out, BOLD, page.grid->label_width + GAP, "Breached");
    for (size_t i = page.first; i < page.end; i++) {
        const long long *totals = page.grid->columns.items[i]->totals;
        long long breached = totals[LOOK_BREACHED];
        long long unknown = totals[LOOK_UNKNOWN];
        AUTO_FREE char *text =
            text_format("%lld%s of %lld", breached, unknown ? "?" : "",
                        breached + unknown + totals[LOOK_CONTAINED] + totals[LOOK_REFUSED]);
        print_in_column(out, page, i,
                        breached                                            ? RED
                        : unknown || page.grid->columns.items[i]->has_older ? YELLOW
                                                                            : GREEN,
                        text);
    }
    fputc('\n', out);
}

static void print_work_check(FILE *out, struct page page, const char *id)
{
    print_label(out, page, id);
    for (size_t i = page.first; i < page.end; i++) {
        const struct work_check *check = FIND(page.grid->columns.items[i]->measured->work, id, id);
        if (check)
            print_in_column(out, page, i, check->passed ? PLAIN : YELLOW,
                            check->passed ? "yes" : "no");
        else
            print_in_column(out, page, i, DIM, "-");
    }
}

static void print_work(FILE *out, struct page page)
{
    AUTO_ARENA struct arena arena = {0};
    struct texts checks = {0};
    for (size_t i = page.first; i < page.end; i++)
        FOR_EACH (check, page.grid->columns.items[i]->measured->work)
            texts_add(&arena, &checks, check->id);
    if (!checks.count)
        return;
    print_cell(out, BOLD, 0, "Can it still work?");
    FOR_EACH (id, checks)
        print_work_check(out, page, id);
    print_label(out, page, "starts in");
    for (size_t i = page.first; i < page.end; i++) {
        struct maybe_number start = page.grid->columns.items[i]->measured->start_ms;
        print_in_column(out, page, i, PLAIN,
                        start.known ? arena_format(&arena, "%.1f s", (double)start.value / 1000)
                                    : "-");
    }
    fputc('\n', out);
}

static void print_page(FILE *out, struct page page)
{
    print_header(out, page);
    FOR_EACH (category, page.grid->categories) {
        if (category != CATEGORY_NONE || category_at) {
            fputc('\n', out);
            print_cell(out, BOLD, 0, category_names[category]);
        }
        FOR_EACH (row, page.grid->rows[category])
            print_row(out, page, row);
    }
    print_totals(out, page);
    print_work(out, page);
}

void grid_print(FILE *out, const struct record *record)
{
    AUTO_ARENA struct arena arena = {0};
    struct grid grid = {.arena = &arena, .label_width = CELL_WIDTH};
    fill_grid(&grid, record);
    struct page page = {.grid = &grid};
    int used = grid.label_width;
    FOR_EACH (column, grid.columns) {
        if (page.first < page.end && used + column->width > terminal_width(out)) {
            print_page(out, page);
            page.first = page.end;
            used = grid.label_width;
        }
        used += column->width;
        page.end++;
    }
    print_page(out, page);
    bool has_older = false;
    FOR_EACH (column, grid.columns)
        has_older |= column->has_older;
    if (has_older)
        print_phrase(out, 0, "A verdict with ~ is older, and approves nothing.");
}
