#include "scan/proxy/everyday.h"

#include "common/support/file.h"
#include "common/support/text.h"

#include <string.h>

/* Where the profile has the files that go into a project. */
#define PROJECT_FILES "/etc/everyday/project/"

int everyday_read(struct arena *arena, const struct catalogue *catalogue, struct pairs *files,
                  struct error *err)
{
    const struct profile *profile = catalogue_profile(catalogue, "docker/everyday");
    if (!profile)
        return fail(err, "%s lacks the profile docker/everyday", catalogue->folder);
    FOR_EACH (file, profile->files) {
        AUTO_BUFFER struct buffer bytes = {.limit = MIB};
        if (file_read(file->source, &bytes, err) < 0)
            return -1;
        pairs_set(arena, files, arena_text(arena, file->target + strlen(PROJECT_FILES)),
                  arena_text(arena, buffer_text(&bytes)));
    }
    return 0;
}

struct allowed_hosts everyday_hosts(struct arena *arena, struct pairs files)
{
    struct allowed_hosts lines = {0};
    struct error none;
    allowed_parse(arena, PROXY_HOSTS, pairs_find(files, PROXY_HOSTS), &lines, &none);
    return lines;
}

/* Replaces what lies between two texts of a shipped file. */
static const char *with_between(struct arena *arena, const char *text, const char *before,
                                const char *after, const char *put)
{
    const char *start = strstr(text, before) + strlen(before);
    return arena_format(arena, "%.*s%s%s", (int)(start - text), text, put, strstr(start, after));
}

static const char *adapted_proxy(struct arena *arena, const char *text, struct texts keys)
{
    const char *lines = "", *label = "";
    FOR_EACH (key, keys) {
        lines = arena_format(arena, "%s      %s=${%s:-}\n", lines, key, key);
        label = arena_format(arena, "%s${%s:+%zu}", label, key, key_at + 1);
    }
    return with_between(arena, with_between(arena, text, "content: |\n", "      #", lines),
                        "      keys: ", "\n", text_or(label, "none"));
}

static const char *adapted_sandbox(struct arena *arena, const char *text, struct texts keys)
{
    const char *lines = "";
    FOR_EACH (key, keys)
        lines = arena_format(arena, "%s      %s: ${%s:+" KEY_PLACEHOLDER "}\n", lines, key, key);
    return with_between(arena, text, "the real one.\n", "      #", lines);
}

static const char *adapted_variables(struct arena *arena, const char *text,
                                     const struct proxy_wishes *wishes)
{
    struct texts lines = texts_split(arena, text, "\n");
    FOR_EACH (line, lines)
        if (wishes->services.count && strncasecmp(line, "no_proxy=", strlen("no_proxy=")) == 0)
            lines.items[line_at] =
                arena_format(arena, "%s,%s", line, texts_join(arena, wishes->services, ","));
    text = texts_join(arena, lines, "\n");
    FOR_EACH (name, wishes->unnamed)
        text = arena_format(arena, "%s%s=" KEY_PLACEHOLDER "\n", text, name);
    return text;
}

struct pairs everyday_adapt(struct arena *arena, struct pairs files,
                            const struct proxy_wishes *wishes)
{
    struct pairs own = {0};
    struct texts keys = {0};
    FOR_EACH (line, wishes->lines)
        if (*line->variable)
            texts_add(arena, &keys, line->variable);
    FOR_EACH (file, files)
        pairs_set(arena, &own, file->name, file->text);
    pairs_set(arena, &own, PROXY_HOSTS,
              allowed_text(arena, pairs_find(files, PROXY_HOSTS), wishes->lines));
    pairs_set(arena, &own, PROXY_COMPOSE,
              adapted_proxy(arena, pairs_find(files, PROXY_COMPOSE), keys));
    pairs_set(arena, &own, EVERYDAY_COMPOSE,
              adapted_sandbox(arena, pairs_find(files, EVERYDAY_COMPOSE), keys));
    pairs_set(arena, &own, PROXY_VARIABLES,
              adapted_variables(arena, pairs_find(files, PROXY_VARIABLES), wishes));
    return own;
}

struct texts everyday_steps(struct arena *arena, const char *start, const char *stop)
{
    struct texts steps = {0};
    APPEND(arena, steps, start);
    APPEND(arena, steps, "Work there, and commit.");
    APPEND(arena, steps, stop);
    APPEND(arena, steps,
           "`sh .sandbox/copy.sh export` fetches the work, and prints the `git merge` for it.");
    return steps;
}
