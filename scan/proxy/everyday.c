#include "scan/proxy/everyday.h"

#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "common/trees/edit.h"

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

static const struct tree *parsed(struct arena *arena, struct pairs files, const char *name)
{
    struct error none;
    const char *text = pairs_find(files, name);
    return must((void *)tree_parse(arena, name, SYNTAX_YAML, text, strlen(text), &none));
}

static const struct tree *with(struct arena *arena, const struct tree *tree, const char *place,
                               json_t *value)
{
    return must(
        (void *)tree_set(arena, tree, texts_split(arena, place, "/"), arena_keep(arena, value)));
}

static const char *adapted_proxy(struct arena *arena, struct pairs files,
                                 const struct proxy_wishes *wishes)
{
    const struct tree *tree = parsed(arena, files, PROXY_COMPOSE);
    struct texts keys = {0};
    FOR_EACH (line, wishes->lines)
        if (*line->variable && !texts_have(wishes->filed, line->variable))
            texts_add(arena, &keys, line->variable);
    tree = with(arena, tree, "services/" PROXY_SERVICE "/environment", value_texts(keys));
    if (wishes->key_files.count)
        tree = with(arena, tree, "services/" PROXY_SERVICE "/env_file",
                    value_texts(wishes->key_files));
    return tree->text;
}

/* It has a placeholder for each key, and for no other. */
static const char *adapted_sandbox(struct arena *arena, struct pairs files,
                                   struct allowed_hosts lines)
{
    const struct tree *tree = parsed(arena, files, EVERYDAY_COMPOSE);
    struct allowed_hosts usual = everyday_hosts(arena, files);
    FOR_EACH (line, lines)
        if (*line->variable && !FIND(usual, variable, line->variable))
            tree = with(arena, tree,
                        arena_format(arena, "services/sandbox/environment/%s", line->variable),
                        make_format("${%s:+" KEY_PLACEHOLDER "}", line->variable));
    FOR_EACH (line, usual)
        if (*line->variable && !FIND(lines, variable, line->variable))
            tree = must((void *)tree_remove_node(
                arena,
                node_child(node_at(tree->root, "services/sandbox/environment"), line->variable)));
    return tree->text;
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
    FOR_EACH (file, files)
        pairs_set(arena, &own, file->name, file->text);
    pairs_set(arena, &own, PROXY_HOSTS,
              allowed_text(arena, pairs_find(files, PROXY_HOSTS), wishes->lines));
    pairs_set(arena, &own, PROXY_COMPOSE, adapted_proxy(arena, files, wishes));
    pairs_set(arena, &own, EVERYDAY_COMPOSE, adapted_sandbox(arena, files, wishes->lines));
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
