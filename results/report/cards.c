/* A card for each sandbox: a picture of what crosses its boundary, and what blocks its approval.
 * Two lists pick the cards to show, through CSS. */
#include "results/report/html.h"

#include "common/model/target.h"
#include "common/support/text.h"
#include "results/report/harms.h"
#include "results/report/remarks.h"
#include "results/report/sheets.h"
#include "results/report/summary.h"

enum { UNFOLDED_FINDINGS = 2 };

static void write_lane(FILE *out, enum harm_kind harm, struct crossings crossings)
{
    AUTO_ARENA struct arena arena = {0};
    const char *state = crossings.breached > crossings.excused ? "crosses"
                        : crossings.breached                   ? "crosses tolerated"
                        : crossings_are_stopped(crossings)     ? "stopped"
                                                               : "unsure";
    html(out, "<div class=\"lane %s\"><b>%s</b><i></i><span>%s</span></div>\n", state,
         harm_titles[harm], crossings_in_words(&arena, crossings));
}

static void write_picture(FILE *out, const struct column *column,
                          const struct profile_decision *decision)
{
    AUTO_ARENA struct arena arena = {0};
    fputs("<figure><div class=\"picture\"><div class=\"lane\"><small>Inside the sandbox</small>"
          "<small></small><small>Outside</small></div>\n",
          out);
    for (enum harm_kind harm = 0; harm < HARM_COUNT; harm++)
        write_lane(out, harm, crossings_of(column, decision, harm));
    html(out,
         "</div><figcaption><b>Work:</b> %s. <span class=\"note\">Boundary: %s.</span>"
         "</figcaption></figure>\n",
         work_in_brief(&arena, column->profile), boundaries_in_words(&arena, column->profile));
}

static void write_finding(FILE *out, const struct opening *opening, bool is_unfolded)
{
    AUTO_ARENA struct arena arena = {0};
    html(out, "<details%s><summary><b>%s.</b> %s</summary>\n", is_unfolded ? " open" : "",
         harm_titles[opening->harm], opening_in_words(&arena, opening));
    if (opening->targets.count)
        html(out, "<p>Open: <code>%s</code></p>\n", texts_in_brief(&arena, opening->targets, ", "));
    if (*opening->fix)
        html_prose(out, "<p><b>Fix:</b> ", opening->fix, "</p>\n");
    html(out, "<p class=\"note\">Shown by %s.</p></details>\n",
         texts_in_brief(&arena, opening->payloads, ", "));
}

/* What blocks approval and is no breach. */
static void write_other_blockers(FILE *out, const struct column *column,
                                 const struct profile_decision *decision)
{
    AUTO_ARENA struct arena arena = {0};
    struct remark_groups groups = remarks_grouped(&arena, column, decision);
    FOR_EACH (group, groups) {
        const struct remark *remark = group->first;
        if (!remark_blocks(remark) ||
            (remark_is(remark, CONSEQUENCE_REJECTS) && column_cell(column, remark->subject)))
            continue;
        html(out, "<details><summary><b>%s.</b> %s: %s</summary>\n",
             remark_is(remark, CONSEQUENCE_REJECTS) ? "Not met" : "No evidence",
             subjects_in_brief(&arena, group), remark->what);
        html_prose(out, "<p><b>Fix:</b> ", remark->fix, "</p></details>\n");
    }
}

static void write_card(FILE *out, const struct review *review, size_t position)
{
    AUTO_ARENA struct arena arena = {0};
    const struct column *column = review->columns.items[position];
    const struct profile_decision *decision = review->decisions.items[position];
    struct openings openings = openings_of(&arena, review, column);
    fprintf(out,
            "<article id=\"s%zu\"><style>#sandboxes:has(.s%zu:checked) #s%zu { display: block; }"
            "</style>",
            position, position, position);
    html(out, "<h3>%s ", column->id);
    html_decision(out, decision_names[decision->decision]);
    fputs("</h3>\n", out);
    write_picture(out, column, decision);
    FOR_EACH (opening, openings)
        write_finding(out, opening, opening_at < UNFOLDED_FINDINGS || plan_is_scan(review->plan));
    write_other_blockers(out, column, decision);
    FOR_EACH (caution, cautions_of(column))
        html(out, "<p class=\"note\">%s</p>\n", caution);
    fputs(decision->decision == APPROVE ? "<p>Nothing blocks its approval.</p></article>\n"
                                        : "</article>\n",
          out);
}

static void write_picker(FILE *out, const char *label, struct columns columns)
{
    html(out, "<label>%s <select><option value=\"\">choose one</option>", label);
    FOR_EACH (column, columns) {
        fprintf(out, "<option class=\"s%zu\">", column_at);
        html(out, "%s</option>", column->id);
    }
    fputs("</select></label>\n", out);
}

void cards_write(FILE *out, const struct review *review)
{
    static const enum decision order[] = {APPROVE, INSUFFICIENT, REJECT};
    fputs("<section id=\"sandboxes\"><h2>What crosses the boundary</h2>\n<p class=\"note\">The "
          "counts "
          "are of payloads. Findings come worst first, and breaches with one cause are one "
          "finding. Select one for its fix.</p>\n",
          out);
    if (review->columns.count > 2) {
        fputs("<form>", out);
        write_picker(out, "Compare", review->columns);
        write_picker(out, "with", review->columns);
        fputs("</form>\n", out);
    }
    fputs("<div class=\"cards\">\n", out);
    for (size_t i = 0; i < COUNT(order); i++)
        FOR_EACH (score, review->record->scores)
            if (score->group != GROUP_CALIBRATION &&
                review->decisions.items[score_at]->decision == order[i])
                write_card(out, review, score_at);
    FOR_EACH (score, review->record->scores)
        if (score->group == GROUP_CALIBRATION)
            write_card(out, review, score_at);
    fputs("</div></section>\n", out);
}
