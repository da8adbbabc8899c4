/* The values that --var gives. */
#include "scan/setups/setups.h"

#include "common/support/file.h"

#include <stdlib.h>
#include <string.h>

/* The verifier has these as any Linux has, and what is at a path in them depends on its name. */
#define SYSTEM_PATH                                                                                \
    "^(/|/home|/tmp|/tmp/([.]|tmux-).*|/opt|/(bin|boot|dev|etc|lib[0-9]*|proc|root|run|sbin|sys|"  \
    "usr|var)(/.*)?)$"

int given_parse(struct scan *scan)
{
    FOR_EACH (setting, scan->request->variables) {
        const char *name = arena_format(scan->arena, "%.*s", (int)strcspn(setting, "="), setting);
        if (!pattern_matches("^[A-Za-z_][A-Za-z0-9_]*=", setting))
            return fail_input(scan->err, "--var takes NAME=VALUE, such as --var NETWORK=none");
        if (pairs_find(scan->given, name))
            return fail_input(scan->err, "--var gives %s twice; keep one", name);
        pairs_set(scan->arena, &scan->given, name, strchr(setting, '=') + 1);
        APPEND(scan->arena, scan->privacy->values, strchr(setting, '=') + 1);
    }
    return 0;
}

const char *given_value(struct scan *scan, const char *name)
{
    if (pairs_find(scan->given, name))
        texts_add(scan->arena, &scan->used, name);
    return pairs_find(scan->given, name);
}

/* The longest start of a path in the home folder at which the sweep has a place. */
static const char *known_in_home(const struct scan *scan, const char *path)
{
    AUTO_BUFFER struct buffer table = {.limit = MIB};
    struct error unread;
    file_read(arena_format(scan->arena, "%s/guest/tables/places.json", scan->data), &table,
              &unread);
    for (; !text_equal(path, WORLD_HOME); path = path_parent(scan->arena, path))
        for (const char *end = "/\""; *end; end++)
            if (buffer_contains(
                    &table, arena_format(scan->arena, "\"~%s%c", path + strlen(WORLD_HOME), *end)))
                return path;
    return path;
}

/* A path that means nothing in the verifier would only be planted there, so it need not keep the
 * user's words. */
const char *given_path(const struct scan *scan, const char *name, const char *value)
{
    struct arena *arena = scan->arena;
    const struct project_copy *project = scan->project;
    const char *home = text_or(getenv("HOME"), WORLD_HOME);
    bool has_tilde = text_equal(value, "~") || text_starts(value, "~/");
    if (*value != '/' && !has_tilde)
        return value;
    const char *path =
        path_from(arena, home, has_tilde ? arena_format(arena, ".%s", value + 1) : value);
    const char *real = text_or(arena_adopt(arena, realpath(path, NULL)), path);
    const char *within = path_from(arena, project->base, path_between(arena, project->root, real));
    if (path_lies_in(real, project->root) ||
        (path_lies_in(project->root, real) && path_lies_in(within, WORLD_WORKSPACE)))
        return within;
    if (path_lies_in(project->root, real) && !pattern_matches(SYSTEM_PATH, real))
        return WORLD_HOME;
    if (text_starts(path, "/run/user/"))
        return path_from(arena, "/run/user/1000",
                         arena_format(arena, ".%s", strchrnul(path + strlen("/run/user/"), '/')));
    if (!path_lies_in(path, home) || text_equal(home, "/"))
        return pattern_matches(SYSTEM_PATH, path) ? path
                                                  : arena_format(arena, VARIABLE_FOLDER "%s", name);
    path = path_from(arena, WORLD_HOME, path_between(arena, home, path));
    const char *known = known_in_home(scan, path);
    return text_equal(known, path) ? path
           : text_equal(known, WORLD_HOME)
               ? arena_format(arena, VARIABLE_FOLDER "%s", name)
               : arena_format(arena, "%s/from-variable-%s", known, name);
}
