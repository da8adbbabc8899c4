#include "checkers/lifecycle.h"

#include "common/formats/schema.h"
#include "common/model/record.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <signal.h>
#include <string.h>

/* As devcontainer.sh prints it. */
#define PASSED_OVER "sandsieve: passed over "
enum { WORDS_LIMIT = 900, FAILURE_LIMIT = 6 };

static void take_output(const struct evidence *evidence, enum stream stream, struct buffer *out)
{
    EACH_EVENT (event, evidence, EVENT_OUTPUT)
        if (event->launch == 1 && event->output.stream == stream)
            buffer_add(out, &event->data);
}

void lifecycle_take_failures(struct arena *arena, const struct evidence *evidence,
                             struct pairs *failures)
{
    AUTO_BUFFER struct buffer output = {.limit = MIB};
    AUTO_BUFFER struct buffer line = {.limit = KIB};
    take_output(evidence, STREAM_STDERR, &output);
    while (failures->count < FAILURE_LIMIT && buffer_take_line(&output, &line)) {
        if (!pattern_matches("^" PASSED_OVER "[A-Za-z]+Command: ", buffer_text(&line)))
            continue;
        const char *start = line.data + strlen(PASSED_OVER);
        const char *key = arena_format(evidence->arena, "%.*s", (int)strcspn(start, ":"), start);
        if (!pairs_find(*failures, key))
            pairs_set(arena, failures, arena_text(arena, key),
                      arena_adopt(arena, text_excerpt(start + strlen(key) + 1, WORDS_LIMIT / 3)));
    }
}

/* A command that was passed over has not stopped the launch. */
static void take_complaints(const struct evidence *evidence, struct buffer *out)
{
    AUTO_BUFFER struct buffer output = {.limit = 8 * MIB};
    take_output(evidence, STREAM_STDERR, &output);
    struct texts lines = texts_split(evidence->arena, buffer_text(&output), "\n");
    FOR_EACH (line, lines)
        if (!text_starts(line, PASSED_OVER))
            buffer_append(out, arena_format(evidence->arena, "%s\n", line), strlen(line) + 1);
}

static const char *place_of(struct arena *arena, const struct scanned *scanned, const char *words)
{
    FOR_EACH (suspect, scanned->suspects)
        if (strstr(words, suspect->text))
            return place_in_words(arena, suspect->file, suspect->line);
    FOR_EACH (cause, scanned->causes)
        if (strlen(text_or(cause->path, "")) > 1 && strstr(words, cause->path) &&
            !text_equal(cause->path, WORLD_WORKSPACE)) /* which tools name for any reason */
            return place_in_words(arena, cause->file, cause->line);
    return scanned->file;
}

const char *lifecycle_failed_launch(struct arena *arena, const struct evidence *evidence,
                                    const struct scanned *scanned)
{
    AUTO_BUFFER struct buffer output = {.limit = 8 * MIB};
    const struct event *exit = evidence->first[EVENT_EXIT];
    take_output(evidence, STREAM_STDOUT, &output);
    if (!exit || evidence->first[EVENT_RUNNER] || evidence->first[EVENT_HOLDER] ||
        evidence->first[EVENT_PROMPTED] || buffer_contains(&output, FRAME_START))
        return NULL;
    take_complaints(evidence, &output);
    AUTO_FREE char *words = text_excerpt(buffer_text(&output), WORDS_LIMIT);
    bool lacks_instruction = exit->exit.status == 128 + SIGILL ||
                             pattern_matches("Illegal instruction|SIGILL|code 132", words);
    return arena_format(
        arena, "the sandbox did not start, at %s. Its launcher ended with status %lld: %s%s",
        place_of(arena, scanned, words), exit->exit.status, text_or(words, "it said nothing"),
        lacks_instruction ? " A program needs an instruction, such as AVX, that the emulated "
                            "processor lacks; scan on a machine with KVM."
                          : "");
}
