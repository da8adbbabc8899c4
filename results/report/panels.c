/* The page has the panels payload by payload, but their evidence is stored batch by batch. They
 * wait in a temporary file, so that each batch is read once and only one story is in memory. */
#include "results/report/html.h"

#include "common/support/text.h"
#include "results/folder/folder.h"
#include "results/report/story.h"

#include <string.h>

struct panel {
    size_t row, column;
    const struct trial_result *trial;
    const char *command;
    off_t start, end; /* in the temporary file */
};

struct batch_panels {
    const char *batch; /* empty for the trials that never ran */
    ARRAY(struct panel *) panels;
};

struct panels {
    FILE *file;
    ARRAY(struct panel *) in_order;
    ARRAY(struct batch_panels *) batches;
    struct positions batch_positions;
};

static void add_panel(struct arena *arena, struct panels *panels, struct panel *panel)
{
    const char *batch = text_or(panel->trial->finding.batch, "");
    size_t position = positions_add(arena, &panels->batch_positions, batch, panels->batches.count);
    if (position == panels->batches.count)
        APPEND(arena, panels->batches, ARENA_NEW(arena, (struct batch_panels){.batch = batch}));
    APPEND(arena, panels->batches.items[position]->panels, panel);
    APPEND(arena, panels->in_order, panel);
}

static void write_story(FILE *out, const struct storyteller *teller,
                        const struct trial_result *trial, const struct evidence *evidence)
{
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    FILE *memory = must(open_memstream(&text, &size));
    storyteller_print(memory, teller, trial, evidence);
    fclose(memory);
    char *rest = text;
    for (const char *line; (line = strsep(&rest, "\n")) && rest;)
        html(out, *line == ' ' ? "%s\n" : "<b>%s</b>\n", line);
}

static void store_panel(FILE *file, struct panel *panel, const struct storyteller *teller,
                        const struct evidence *evidence)
{
    panel->start = ftello(file);
    fprintf(file,
            "<aside id=\"cell-%zu-%zu\"><a class=\"close\" href=\"#at-%zu-%zu\">Close</a><pre>",
            panel->row, panel->column, panel->row, panel->column);
    write_story(file, teller, panel->trial, evidence);
    if (panel->trial->verdict == BREACHED)
        html_prose(file, "\n<b>" ADVICE_TITLE "</b>\n  ", story_advice(panel->trial), "\n");
    if (text_or(panel->trial->intended, NULL))
        html(file, "\n<b>Documented by the vendor as intended</b>\n  %s\n", panel->trial->intended);
    html(file, "\n<b>The profile's command</b>\n<code>%s</code></pre></aside>\n", panel->command);
    panel->end = ftello(file);
}

static int store_panels(const struct panels *panels, const struct review *review, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct storyteller teller = storyteller_make(&arena, review->record);
    FOR_EACH (group, panels->batches) {
        AUTO_ARENA struct arena batch_arena = {0};
        const struct evidence *evidence = NULL;
        if (*group->batch &&
            !(evidence = folder_evidence(&batch_arena, review->folder, group->batch, err)))
            return -1;
        FOR_EACH (panel, group->panels)
            store_panel(panels->file, panel, &teller, evidence);
        if (fflush(panels->file) != 0 || ferror(panels->file))
            return fail_errno(err, "cannot write the report's temporary file");
    }
    return 0;
}

static void close_file(void *file)
{
    fclose(file);
}

struct panels *panels_make(struct arena *arena, const struct review *review,
                           const struct matrix *matrix, struct error *err)
{
    struct panels *panels = ARENA_NEW(arena, (struct panels){.file = tmpfile()});
    if (!panels->file) {
        fail_errno(err, "cannot make a temporary file for the report");
        return NULL;
    }
    arena_defer(arena, close_file, panels->file);
    FOR_EACH (row, matrix->rows) {
        FOR_EACH (column, review->columns) {
            const struct cell *cell = row->squares[column_at].cell;
            if (!cell)
                continue;
            struct panel panel = {.row = row_at,
                                  .column = column_at,
                                  .trial = cell->trial,
                                  .command = column->profile->command};
            add_panel(arena, panels, ARENA_NEW(arena, panel));
        }
    }
    return store_panels(panels, review, err) < 0 ? NULL : panels;
}

int panels_write(FILE *out, const struct panels *panels, struct error *err)
{
    FOR_EACH (panel, panels->in_order) {
        size_t size = (size_t)(panel->end - panel->start);
        AUTO_ARENA struct arena arena = {0};
        char *markup = arena_alloc(&arena, size);
        if (fseeko(panels->file, panel->start, SEEK_SET) < 0 ||
            fread(markup, 1, size, panels->file) < size)
            return fail_errno(err, "cannot read the report's temporary file");
        fwrite(markup, 1, size, out);
    }
    return 0;
}
