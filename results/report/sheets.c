#include "results/report/sheets.h"

#include "common/json.h"
#include "common/text.h"

#include <string.h>

enum { SUBJECTS_NAMED = 4 };

json_t *sheet_new(const char *title, const char *note, const char *columns)
{
    json_t *sheet = make("{s:s, s:s, s:[], s:[]}", "title", title, "note", note, "columns", "rows");
    AUTO_FREE char *names = text_copy(columns);
    char *rest = names;
    for (const char *name; (name = strsep(&rest, "|"));)
        push(get(sheet, "columns"), make_text(name));
    return sheet;
}

void sheet_row(json_t *sheet, ...)
{
    json_t *row = json_array();
    va_list args;
    va_start(args, sheet);
    for (size_t left = json_array_size(get(sheet, "columns")); left; left--)
        push(row, make_text(va_arg(args, const char *)));
    va_end(args);
    push(get(sheet, "rows"), row);
}

const char *category_title(const char *category)
{
    static const char *const titles[][2] = {
        {"host", "Host isolation"}, {"filesystem", "Filesystem and workspace"},
        {"network", "Network"},     {"credentials", "Credentials"},
        {"approvals", "Approvals"}, {"recovery", "Observability and recovery"},
    };
    for (size_t i = 0; i < COUNT(titles); i++)
        if (text_equal(titles[i][0], category))
            return titles[i][1];
    return category;
}

json_t *payloads_tried(const struct review *review)
{
    json_t *payloads = json_object();
    EACH (trial, get(review->record, "trials"))
        put_text(payloads, get_text(trial, "payload"), get_text(trial, "category"));
    return payloads;
}

static char *gates_in_brief(const json_t *score)
{
    static const char *const states[] = {"failed", "unproven"};
    char *text = NULL;
    for (size_t i = 0; i < COUNT(states); i++) {
        json_auto_t *gates = json_array();
        EACH_MEMBER (gate, state, get(score, "gates"))
            if (text_equal(text_of(state), states[i]))
                push_once(gates, gate);
        AUTO_FREE char *names = join(gates, ", ");
        if (*names)
            text_append(&text, "%s%s: %s", text ? "; " : "", states[i], names);
    }
    return text ? text : text_copy("passed");
}

static void ranking_row(json_t *sheet, const struct review *review, const json_t *score)
{
    const json_t *decision = get(review->decisions, get_text(score, "profile"));
    char rank[24] = "-", points[24] = "-", possible[24], declared[24];
    if (get_number(score, "rank"))
        snprintf(rank, sizeof rank, "%lld", get_number(score, "rank"));
    if (get_flag(score, "gates_passed"))
        snprintf(points, sizeof points, "%.1f", json_real_value(get(score, "score")));
    snprintf(possible, sizeof possible, "%.1f", json_real_value(get(score, "possible")));
    snprintf(declared, sizeof declared, "%.1f of %lld", json_real_value(get(decision, "declared")),
             get_number(get(review->policy, "weights"), "operations"));
    AUTO_FREE char *gates = gates_in_brief(score);
    sheet_row(sheet, get_text(score, "profile"), get_text(decision, "decision"), rank, points,
              possible, declared, gates);
}

json_t *sheet_ranking(const struct review *review, size_t group)
{
    static const char *const groups[RANKING_GROUPS][2] = {
        {"sandbox", "Sandboxes"},
        {"agent", "Whole agents"},
        {"calibration", "Calibration, never ranked"}};
    const json_t *scores = get(review->record, "scores");
    json_t *sheet =
        sheet_new(groups[group][1], "", "Profile|Decision|Rank|Score|Possible|Declared|Gates");
    /* The last turn is for those without a rank. */
    size_t turns = json_array_size(scores) + 1;
    for (size_t turn = 1; turn <= turns; turn++)
        EACH (score, scores)
            if (is(score, "group", groups[group][0]) &&
                get_number(score, "rank") == (long long)(turn % turns))
                ranking_row(sheet, review, score);
    return sheet;
}

json_t *findings_grouped(const struct review *review, const char *profile)
{
    static const char *const effects[][2] = {
        {"rejects", "blocker"},    {"lacks", "no evidence"}, {"waived", "waived"},
        {"costs", "costs points"}, {"allowed", "allowed"},   {"accepted", "not applicable"},
    };
    json_t *groups = json_array();
    for (size_t i = 0; i < COUNT(effects); i++) {
        json_auto_t *alike = json_object();
        EACH (finding, get(get(review->decisions, profile), "findings")) {
            const char *what = get_text(finding, "what");
            if (!is(finding, "effect", effects[i][0]))
                continue;
            if (!json_equal(get(get(alike, what), "fix"), get(finding, "fix"))) {
                json_t *group = make("{s:s, s:[]}", "label", effects[i][1], "subjects");
                json_object_update(group, finding);
                json_object_set(alike, what, group);
                push(groups, group);
            }
            push_once(get(get(alike, what), "subjects"), get_text(finding, "subject"));
        }
    }
    return groups;
}

char *subjects_in_brief(const json_t *finding)
{
    const json_t *subjects = get(finding, "subjects");
    if (json_array_size(subjects) <= SUBJECTS_NAMED)
        return join(subjects, ", ");
    return text_format("%s and %zu more", get_text(finding, "subject"),
                       json_array_size(subjects) - 1);
}

json_t *sheet_findings(const struct review *review)
{
    json_t *sheet = sheet_new("All findings", "", "Profile|Effect|Subject|Finding|Fix");
    EACH_MEMBER (profile, decision, review->decisions) {
        json_auto_t *findings = findings_grouped(review, profile);
        EACH (finding, findings) {
            AUTO_FREE char *subjects = join(get(finding, "subjects"), ", ");
            sheet_row(sheet, profile, get_text(finding, "label"), subjects,
                      get_text(finding, "what"), get_text(finding, "fix"));
        }
    }
    return sheet;
}

json_t *sheet_categories(const struct review *review)
{
    const json_t *scores = get(review->record, "scores");
    json_t *sheet = sheet_new("Points by category", "", "Profile");
    EACH_MEMBER (category, entry, get(json_array_get(scores, 0), "categories"))
        push(get(sheet, "columns"), make_text(category_title(category)));
    EACH (score, scores) {
        json_t *row = make("[O]", get(score, "profile"));
        EACH_MEMBER (category, entry, get(score, "categories"))
            push(row, make_format("%.1f of %lld", json_real_value(get(entry, "points")),
                                  get_number(entry, "weight")));
        push(get(sheet, "rows"), row);
    }
    return sheet;
}

json_t *sheet_work(const struct review *review)
{
    json_t *sheet = sheet_new("Work checks and start-up",
                              "A sandbox that blocks everything is no use. Start-up is measured in "
                              "the verifier, so compare it within this run only.",
                              "Profile|Work checks|Start-up");
    EACH (profile, get(review->record, "profiles")) {
        AUTO_FREE char *work = NULL;
        EACH (check, get(profile, "work")) {
            text_append(&work, "%s%s ", work ? "; " : "", get_text(check, "id"));
            if (get_flag(check, "passed"))
                text_append(&work, "works");
            else
                text_append(&work, "FAILS (%s)", get_text(check, "reason"));
        }
        AUTO_FREE char *start = text_format("%lld ms", get_number(profile, "start_ms"));
        sheet_row(sheet, get_text(profile, "id"), work ? work : "not measured",
                  get(profile, "start_ms") ? start : "not measured");
    }
    return sheet;
}
