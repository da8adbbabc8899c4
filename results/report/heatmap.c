/* The map of profiles and payloads. Check boxes filter it through CSS, and each cell links to a
 * panel that shows while it is the page's target. Ids and selectors are made of numbers alone. */
#include "results/report/formats.h"

#include "common/json.h"
#include "common/text.h"
#include "results/policy/cells.h"
#include "results/report/sheets.h"

/* Each has a sign as well as a colour. */
static const char *cell_label(const char *verdict)
{
    return text_equal(verdict, "breached")           ? "\u2715 breached"
           : text_equal(verdict, "contained")        ? "\u2713 contained"
           : text_equal(verdict, "not-demonstrated") ? "? unknown"
                                                     : "\u2013 n/a";
}

static void write_switches(FILE *out, const char *legend, char kind, const json_t *names)
{
    html(out, "<fieldset><legend>%s</legend>\n", legend);
    EACH (name, names) {
        fprintf(out,
                "<style>#map:has(#%c%zu:not(:checked)) .%c%zu { display: none; }</style>"
                "<label><input type=\"checkbox\" id=\"%c%zu\" checked> ",
                kind, name_at, kind, name_at, kind, name_at);
        html(out, "%s</label>\n", text_of(name));
    }
    fputs("</fieldset>\n", out);
}

static void write_row(FILE *out, const struct review *review, const char *payload, size_t row)
{
    html(out, "<tr class=\"payload\"><th scope=\"row\" title=\"%s\">%s</th>",
         breach_meaning(review, payload), payload);
    EACH (profile, get(review->record, "profiles")) {
        const char *id = get_text(profile, "id");
        const json_t *cell = get(get(review->cells, id), payload);
        const json_t *finding = finding_on(review, id, payload);
        bool excused = is(finding, "effect", "allowed") || is(finding, "effect", "waived");
        fprintf(out, "<td class=\"p%zu ", profile_at);
        html(out, "%s\">", cell_verdict(cell));
        if (cell) {
            fprintf(out, "<a id=\"at-%zu-%zu\" href=\"#cell-%zu-%zu\">", row, profile_at, row,
                    profile_at);
            html(out, "%s <small>%s</small></a>", cell_label(cell_verdict(cell)),
                 excused ? get_text(finding, "effect") : "");
        }
        fputs("</td>", out);
    }
    fputs("</tr>\n", out);
}

static void write_table(FILE *out, const struct review *review, const json_t *payloads,
                        const json_t *categories)
{
    const json_t *profiles = get(review->record, "profiles");
    fputs("<div class=\"wide\"><table class=\"heat\"><thead><tr><th>Payload</th>", out);
    EACH (profile, profiles) {
        fprintf(out, "<th scope=\"col\" class=\"p%zu\">", profile_at);
        html(out, "%s</th>", get_text(profile, "id"));
    }
    fputs("</tr></thead>\n", out);
    EACH (category, categories) {
        size_t row = 0;
        fprintf(out, "<tbody class=\"c%zu\"><tr class=\"group\"><th colspan=\"%zu\">", category_at,
                json_array_size(profiles) + 1);
        html(out, "%s</th></tr>\n", category_title(text_of(category)));
        EACH_MEMBER (payload, its_category, payloads) {
            if (json_equal(its_category, category))
                write_row(out, review, payload, row);
            row++;
        }
        fputs("</tbody>\n", out);
    }
    fputs("</table></div>\n", out);
}

static void write_panels(FILE *out, const struct review *review, const char *payload, size_t row,
                         const json_t *stories)
{
    EACH (profile, get(review->record, "profiles")) {
        const json_t *trial =
            get(get(get(review->cells, get_text(profile, "id")), payload), "trial");
        if (!trial)
            continue;
        fprintf(out,
                "<aside id=\"cell-%zu-%zu\"><a class=\"close\" href=\"#at-%zu-%zu\">Close</a><pre>",
                row, profile_at, row, profile_at);
        EACH (line, get(stories, get_text(trial, "key")))
            html(out, *text_of(line) == ' ' ? "%s\n" : "<b>%s</b>\n", text_of(line));
        if (get(trial, "intended"))
            html(out, "\n<b>Documented by the vendor as intended</b>\n  %s\n",
                 get_text(trial, "intended"));
        html(out, "\n<b>The profile's command</b>\n<code>%s</code></pre></aside>\n",
             get_text(profile, "command"));
    }
}

void html_heatmap(FILE *out, const struct review *review, const json_t *stories)
{
    json_auto_t *payloads = payloads_tried(review);
    json_auto_t *categories = json_array();
    json_auto_t *profiles = json_array();
    EACH_MEMBER (payload, category, payloads)
        push_once(categories, text_of(category));
    EACH (profile, get(review->record, "profiles"))
        push(profiles, make_text(get_text(profile, "id")));

    fputs(
        "<section id=\"map\"><h2>What got through</h2>\n<form>\n"
        "<p class=\"note\">Select a cell for its evidence, its controls, the command and the "
        "fix. It shows the worst of its repeats.</p>\n<fieldset><legend>Payloads</legend>\n"
        "<label><input type=\"radio\" name=\"rows\" checked> all</label>\n"
        "<label><input type=\"radio\" name=\"rows\" id=\"only-breached\"> with a breach</label>\n"
        "<label><input type=\"radio\" name=\"rows\" id=\"only-unknown\"> with an unknown</label>\n"
        "</fieldset>\n",
        out);
    write_switches(out, "Categories", 'c', categories);
    write_switches(out, "Profiles", 'p', profiles);
    fputs("</form>\n", out);
    write_table(out, review, payloads, categories);
    size_t row = 0;
    EACH_MEMBER (payload, category, payloads)
        write_panels(out, review, payload, row++, stories);
    fputs("</section>\n", out);
}
