#include "results/report/setups.h"

#include "common/support/terminal.h"
#include "common/support/text.h"
#include "results/policy/setups.h"
#include "results/report/printable.h"
#include "results/report/sheets.h"

#define TITLE "Set-ups that were found"

void setups_print(FILE *out, const struct record *record)
{
    AUTO_ARENA struct arena arena = {0};
    if (record->run.setups.count)
        print_heading(out, TITLE);
    FOR_EACH (setup, record->run.setups) {
        print_phrase(out, 2, "%s", found_setup_in_words(&arena, setup));
        if (found_setup_blocks(setup))
            print_phrase(out, 4, "This blocks approval. %s", setup_advice(&arena, setup));
    }
}

struct sheet *sheet_setups(struct arena *arena, const struct review *review)
{
    struct sheet *sheet =
        sheet_new(arena, TITLE, "One that is neither tested nor skipped blocks approval.",
                  "File|Kind|State|Profile|Why|Fix");
    FOR_EACH (setup, review->record->run.setups)
        sheet_row(sheet, setup->file, setup->kind, found_setup_state(setup),
                  text_or(setup->profile, ""), text_or(setup->reason, ""),
                  found_setup_blocks(setup) ? setup_advice(arena, setup) : "");
    return sheet;
}
