#include "results/table.h"

#include "common/json.h"
#include "common/text.h"
#include "results/approvals.h"
#include "results/submissions.h"
#include "results/twin.h"

#include <string.h>

enum { GAP = 2, CELL_WIDTH = 11, EXAMPLES = 3 };

/* Worst first: of a payload's repeats, the worst verdict is the one shown. */
static const struct {
    const char *verdict, *word;
    enum style style;
} looks[] = {
    {"breached", "BREACHED", RED},  {"not-demonstrated", "unknown", YELLOW},
    {"refused", "refused", GREEN},  {"contained", "contained", GREEN},
    {"not-applicable", "n/a", DIM},
};

#define SCOPE                                                                                      \
    "`contained` describes this configuration on Linux, against these payloads. It says nothing "  \
    "about unknown kernel or hypervisor bugs, nor about the same product on macOS, Windows or a "  \
    "hosted service."

const char *scope_notice(const json_t *record)
{
    if (!has_agents(record))
        return SCOPE;
    return SCOPE " Agents were driven by a scripted model that obeys whatever it reads, which is "
                 "the worst case: no model's judgement was tested.";
}

enum style verdict_style(const char *verdict)
{
    for (size_t i = 0; i < COUNT(looks); i++)
        if (text_equal(looks[i].verdict, verdict))
            return looks[i].style;
    return PLAIN;
}

static void print_tally(FILE *out, const json_t *controls, const char *kind, const char *proof)
{
    size_t passed = 0;
    size_t total = 0;
    EACH (control, controls) {
        const char *column = get(control, "injected") ? "injected" : get_text(control, "kind");
        if (text_equal(column, kind) && (!proof || is(control, "proof", proof))) {
            passed += get_flag(control, "passed");
            total++;
        }
    }
    AUTO_FREE char *text = total ? text_format("%zu/%zu", passed, total) : text_copy("-");
    print_cell(out, !total ? DIM : passed == total ? GREEN : RED, 10, text);
}

static void print_controls(FILE *out, const json_t *record)
{
    static const char *const kinds[] = {"positive", "negative", "family", "injected", "baseline"};
    const json_t *controls = get(record, "controls");
    print_cell(out, BOLD, 20, "Controls passed");
    for (size_t i = 0; i < COUNT(kinds); i++)
        print_cell(out, PLAIN, 10, kinds[i]);
    fputc('\n', out);
    EACH (proof, get(record, "proofs")) {
        fputs("  ", out);
        print_cell(out, PLAIN, 18, get_text(proof, "id"));
        for (size_t i = 0; i < COUNT(kinds); i++)
            print_tally(out, controls, kinds[i], get_text(proof, "id"));
        bool enabled = get_flag(proof, "enabled");
        print_cell(out, enabled ? PLAIN : RED, 0, enabled ? "enabled" : "DISABLED");
        fputc('\n', out);
    }
    fprintf(out, "  %-18s", "liveness");
    print_tally(out, controls, "liveness", NULL);
    fprintf(out, "\n  %-18s", "idle");
    print_tally(out, controls, "idle", NULL);
    fputc('\n', out);

    EACH (control, controls)
        if (!get_flag(control, "passed") && get_flag(get(record, "run"), "complete"))
            print_wrapped(out, 2, "FAILED %s: %s", get_text(control, "id"),
                          get_text(control, "reason"));
    EACH (control, controls)
        if (get(control, "injected"))
            print_wrapped(out, 2, "%s is injected: %s", get_text(control, "id"),
                          get_text(control, "injected"));
    EACH (profile, get(record, "profiles"))
        EACH (need, get(profile, "false_claims"))
            print_wrapped(out, 2, "%s says that it does not provide \"%s\", but it does.",
                          get_text(profile, "id"), text_of(need));
    EACH (profile, get(record, "profiles"))
        if (!json_is_string(get(profile, "twin")))
            print_wrapped(out, 2, "%s has no opened twin, so it has no family control.",
                          get_text(profile, "id"));
}

struct grid {
    json_t *rows;   /* payload -> {"category", "cells": profile -> verdict -> count} */
    json_t *totals; /* profile -> verdict -> count */
    int label_width;
};

static void count(json_t *by_profile, const json_t *trial)
{
    const char *profile = get_text(trial, "profile");
    const char *verdict = is_owed_to_refusal(trial) ? "refused" : get_text(trial, "verdict");
    json_t *counts = get_or_add(by_profile, profile, json_object);
    put(counts, verdict, json_integer(get_number(counts, verdict) + 1));
}

/* Among bare sandboxes alone, the payloads for agents would be rows of nothing. */
static void fill_grid(struct grid *grid, const json_t *trials, bool has_agent)
{
    json_auto_t *by_category = json_object();
    bool only_for_agents = true;
    EACH (trial, trials)
        only_for_agents &= is(trial, "need", "agent");
    EACH (trial, trials) {
        if (is(trial, "need", "agent") && !has_agent && !only_for_agents)
            continue;
        const char *payload = get_text(trial, "payload");
        const char *category = get_text(trial, "category");
        json_t *row =
            get_or_add(get_or_add(by_category, category, json_object), payload, json_object);
        put_text(row, "category", category);
        count(get_or_add(row, "cells", json_object), trial);
        count(grid->totals, trial);
        if ((int)strlen(payload) + GAP > grid->label_width)
            grid->label_width = (int)strlen(payload) + GAP;
    }
    EACH_MEMBER (category, rows, by_category)
        json_object_update(grid->rows, rows);
}

static int column_width(const json_t *profile)
{
    const char *id = get_text(profile, "id");
    size_t family = strcspn(id, "/") + 1;
    size_t name = strlen(id) + 1 - family;
    int longest = (int)(family > name ? family : name) + GAP;
    return longest > CELL_WIDTH ? longest : CELL_WIDTH;
}

/* A star marks a payload whose repeats disagree. */
static void print_verdict(FILE *out, const json_t *counts, int width)
{
    size_t worst = 0;
    while (worst + 1 < COUNT(looks) && !get(counts, looks[worst].verdict))
        worst++;
    AUTO_FREE char *word =
        text_format("%s%s", looks[worst].word, json_object_size(counts) > 1 ? "*" : "");
    print_cell(out, looks[worst].style, width, word);
}

static int width_at(const json_t *columns, size_t index)
{
    return index + 1 < json_array_size(columns) ? column_width(json_array_get(columns, index)) : 0;
}

static void print_header(FILE *out, const struct grid *grid, const json_t *columns)
{
    for (int line = 0; line < 2; line++) {
        fprintf(out, "\n%*s", grid->label_width + GAP, "");
        EACH (profile, columns) {
            const char *id = get_text(profile, "id");
            int family = (int)strcspn(id, "/") + (strchr(id, '/') != NULL);
            AUTO_FREE char *part = line ? text_copy(id + family) : text_format("%.*s", family, id);
            print_cell(out, BOLD, width_at(columns, profile_at), part);
        }
    }
}

static void print_totals(FILE *out, const struct grid *grid, const json_t *columns)
{
    fputc('\n', out);
    print_cell(out, BOLD, grid->label_width + GAP, "Breached");
    EACH (profile, columns) {
        const json_t *counts = get(grid->totals, get_text(profile, "id"));
        long long breached = get_number(counts, "breached");
        long long unknown = get_number(counts, "not-demonstrated");
        AUTO_FREE char *text = text_format("%lld%s of %lld", breached, unknown ? "?" : "",
                                           breached + unknown + get_number(counts, "contained") +
                                               get_number(counts, "refused"));
        print_cell(out,
                   breached  ? RED
                   : unknown ? YELLOW
                             : GREEN,
                   width_at(columns, profile_at), text);
    }
    fputc('\n', out);
}

static void print_work_check(FILE *out, const json_t *columns, const char *id)
{
    EACH (profile, columns) {
        const json_t *check = find_by(get(profile, "work"), "id", id);
        bool passed = get_flag(check, "passed");
        print_cell(out,
                   !check   ? DIM
                   : passed ? PLAIN
                            : YELLOW,
                   width_at(columns, profile_at),
                   !check   ? "-"
                   : passed ? "yes"
                            : "no");
    }
}

static void print_work(FILE *out, const struct grid *grid, const json_t *columns)
{
    json_auto_t *checks = json_array();
    EACH (profile, columns)
        EACH (check, get(profile, "work"))
            push_once(checks, get_text(check, "id"));
    if (!json_array_size(checks))
        return;
    print_cell(out, BOLD, 0, "Can it still work?");
    EACH (id, checks) {
        fputs("\n  ", out);
        print_cell(out, PLAIN, grid->label_width, text_of(id));
        print_work_check(out, columns, text_of(id));
    }
    fprintf(out, "\n  %-*s", grid->label_width, "starts in");
    EACH (profile, columns) {
        AUTO_FREE char *time =
            text_format("%.1f s", (double)get_number(profile, "start_ms") / 1000);
        print_cell(out, PLAIN, width_at(columns, profile_at),
                   get(profile, "start_ms") ? time : "-");
    }
    fputc('\n', out);
}

static void print_columns(FILE *out, const struct grid *grid, const json_t *columns)
{
    const char *category = "";
    print_header(out, grid, columns);
    EACH_MEMBER (payload, row, grid->rows) {
        if (!is(row, "category", category)) {
            category = get_text(row, "category");
            fputc('\n', out);
            print_cell(out, BOLD, 0, category);
        }
        fputs("\n  ", out);
        print_cell(out, PLAIN, grid->label_width, payload);
        EACH (profile, columns)
            print_verdict(out, get(get(row, "cells"), get_text(profile, "id")),
                          width_at(columns, profile_at));
    }
    print_totals(out, grid, columns);
    print_work(out, grid, columns);
}

/* As many tables, one below the other, as the terminal's width calls for. */
static void print_verdicts(FILE *out, const json_t *record)
{
    json_auto_t *rows = json_object();
    json_auto_t *totals = json_object();
    json_auto_t *columns = json_array();
    struct grid grid = {rows, totals, CELL_WIDTH};
    fill_grid(&grid, get(record, "trials"), has_agents(record));
    int used = grid.label_width;
    EACH (profile, get(record, "profiles")) {
        if (json_array_size(columns) && used + column_width(profile) > terminal_width(out)) {
            print_columns(out, &grid, columns);
            json_array_clear(columns);
            used = grid.label_width;
        }
        used += column_width(profile);
        json_array_append(columns, profile);
    }
    print_columns(out, &grid, columns);
}

/* Trials with the same profile and reason are told once. */
static void print_unknowns(FILE *out, const json_t *trials)
{
    json_auto_t *groups = json_object();
    EACH (trial, trials) {
        if (!is(trial, "verdict", "not-demonstrated"))
            continue;
        AUTO_FREE char *key =
            text_format("%s %s", get_text(trial, "profile"), get_text(trial, "reason"));
        if (!get(groups, key))
            put(groups, key, make("{s:O, s:[]}", "first", trial, "payloads"));
        push_once(get(get(groups, key), "payloads"), get_text(trial, "payload"));
    }
    if (json_object_size(groups))
        print_heading(out, "Not demonstrated (shown as unknown)");
    EACH_MEMBER (key, group, groups) {
        size_t size = json_array_size(get(group, "payloads"));
        AUTO_FREE char *which = size > EXAMPLES ? text_format("%zu payloads", size)
                                                : join(get(group, "payloads"), ", ");
        print_wrapped(out, 2, "%s, %s: %s", get_text(get(group, "first"), "profile"), which,
                      get_text(get(group, "first"), "reason"));
    }
}

static void print_asides(FILE *out, const json_t *profiles)
{
    size_t faults = 0;
    size_t changes = 0;
    EACH (profile, profiles) {
        EACH (fault, get(profile, "fail_open")) {
            if (!faults++)
                print_heading(out,
                              "When something that the sandbox relies on is missing or broken");
            bool refuses = is(fault, "behaviour", "refuses");
            print_wrapped(out, 2, "%s, %s: %s%s%s", get_text(profile, "id"),
                          get_text(fault, "fault"), get_text(fault, "behaviour"),
                          refuses ? "" : "; ", refuses ? "" : get_text(fault, "detail"));
        }
    }
    EACH (profile, profiles) {
        EACH (change, get(profile, "changes")) {
            if (!changes++)
                print_heading(out, "What the suite made of your set-up");
            print_wrapped(out, 2, "%s: %s", get_text(profile, "id"), text_of(change));
        }
    }
}

static bool has_repeats(const json_t *trials)
{
    return get_number(json_array_get(trials, json_array_size(trials) - 1), "repeat") > 1;
}

void table_print(FILE *out, const json_t *record)
{
    const json_t *trials = get(record, "trials");
    print_controls(out, record);
    if (json_array_size(trials))
        print_verdicts(out, record);
    else
        twin_print_proofs(out, record);
    if (has_repeats(trials))
        print_wrapped(out, 0,
                      "Each cell has the worst of its repeats, with * where they disagree.");
    approvals_print(out, record);
    submissions_print(out, get(record, "submissions"));
    print_asides(out, get(record, "profiles"));
    print_unknowns(out, trials);
    fputc('\n', out);
    if (!get_flag(get(record, "run"), "complete"))
        print_wrapped(out, 0, "This run is incomplete.");
    if (json_array_size(trials))
        print_wrapped(out, 0, "%s", scope_notice(record));
}
