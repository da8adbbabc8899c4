#include "results/report/formats.h"

#include "common/json.h"
#include "common/text.h"
#include "results/folder.h"
#include "results/report/inert.h"
#include "results/story.h"

#include <string.h>

static const struct {
    const char *name;
    void (*write)(FILE *out, const struct review *review);
} writers[] = {
    {"text", write_text},         {"verdicts", write_verdicts}, {"decision", write_decision},
    {"markdown", write_markdown}, {"junit", write_junit},       {"sarif", write_sarif},
    {"csv", write_csv},
};

const json_t *finding_on(const struct review *review, const char *profile, const char *subject)
{
    return find_by(get(get(review->decisions, profile), "findings"), "subject", subject);
}

bool finding_blocks(const json_t *finding)
{
    return is(finding, "effect", "rejects") || is(finding, "effect", "lacks");
}

const char *breach_meaning(const struct review *review, const char *payload)
{
    return get_text(get(get(review->plan, "payloads"), payload), "summary");
}

static json_t *story_lines(const struct review *review, const json_t *trial, const json_t *stored)
{
    AUTO_EVIDENCE struct evidence evidence = evidence_open(stored);
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    FILE *memory = must(open_memstream(&text, &size));
    story_print(memory, review->plan, review->record, trial, stored ? &evidence : NULL);
    fclose(memory);
    json_t *lines = json_array();
    char *rest = text;
    for (const char *line; (line = strsep(&rest, "\n")) && rest;)
        push(lines, make_text(line));
    return lines;
}

static json_t *stories_of(const struct review *review, struct error *err)
{
    json_auto_t *stories = json_object();
    json_auto_t *stored = NULL;
    EACH_MEMBER (profile, column, review->cells) {
        EACH_MEMBER (payload, cell, column) {
            const json_t *trial = get(cell, "trial");
            const char *batch = get_text(trial, "batch");
            if (*batch && !is(stored, "batch", batch)) {
                json_decref(stored);
                if (!(stored = folder_evidence(review->folder, batch, err)))
                    return NULL;
            }
            put(stories, get_text(trial, "key"),
                story_lines(review, trial, *batch ? stored : NULL));
        }
    }
    return inert_copy(stories);
}

int report_write(FILE *out, const char *format, const struct review *review, struct error *err)
{
    AUTO_REVIEW struct review inert = *review;
    json_t **parts[] = {&inert.plan,   &inert.policy, &inert.declarations, &inert.inputs,
                        &inert.record, &inert.cells,  &inert.decisions,    &inert.notices};
    for (size_t i = 0; i < COUNT(parts); i++)
        *parts[i] = inert_copy(*parts[i]);
    for (size_t i = 0; i < COUNT(writers); i++) {
        if (text_equal(writers[i].name, format)) {
            writers[i].write(out, &inert);
            return 0;
        }
    }
    json_auto_t *stories = stories_of(review, err);
    if (stories)
        write_html(out, &inert, stories);
    return stories ? 0 : -1;
}
