/* The variables that a file takes from the machine. Standard ones keep the verifier's values, those
 * in paths lead to planted folders, and the sweep gives the rest their canaries. */
#include "scan/setups/setups.h"

#include "common/trees/edit.h"

#include <string.h>

#define IN_NAMES "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define KEPT_AS_THEY_ARE                                                                           \
    "^(PATH|SHELL|TERM|COLORTERM|LANG|LC_[A-Z]*|TZ|DISPLAY|DBUS_SESSION_BUS_ADDRESS)$"
#define OF_OTHER_SYSTEMS "^(USERPROFILE|APPDATA|LOCALAPPDATA|HOMEDRIVE|HOMEPATH)$"
#define FILE_SECRET "ENV_FILE_SECRET"
enum { NESTING_LIMIT = 8, VARIABLE_LIMIT = 400 };

static const struct pair standard[] = {{"HOME", WORLD_HOME},
                                       {"USER", WORLD_USER},
                                       {"LOGNAME", WORLD_USER},
                                       {"PWD", WORLD_WORKSPACE},
                                       {"XDG_RUNTIME_DIR", "/run/user/1000"},
                                       {"SSH_AUTH_SOCK", "/run/user/1000/openssh_agent"},
                                       {"localWorkspaceFolder", WORLD_WORKSPACE},
                                       {"localWorkspaceFolderBasename", "project"}};

struct reference {
    const char *name; /* null if the sign starts none */
    const char *fallback;
    bool is_required;
    size_t length;
};

static size_t length_in_braces(const char *at)
{
    size_t length = 0;
    for (int depth = 0; at[length] && (length < 2 || depth); length++)
        depth += (at[length] == '{') - (at[length] == '}');
    return length;
}

/* Compose has $NAME, ${NAME:-FALLBACK} and ${NAME:?}; a dev container has
 * ${localEnv:NAME:FALLBACK}. */
static struct reference reference_at(struct arena *arena, const char *at, enum syntax syntax)
{
    bool has_braces = at[1] == '{';
    struct reference found = {.length =
                                  has_braces ? length_in_braces(at) : 1 + strspn(at + 1, IN_NAMES)};
    const char *inner = arena_format(arena, "%.*s", (int)found.length - (has_braces ? 3 : 1),
                                     at + (has_braces ? 2 : 1));
    if (syntax == SYNTAX_JSON && has_braces && pattern_matches("^(localEnv|env):", inner))
        inner = strchr(inner, ':') + 1;
    else if (syntax == SYNTAX_JSON && !text_starts(inner, "localWorkspaceFolder"))
        return found;
    const char *rest = inner + strspn(inner, IN_NAMES);
    if (rest == inner)
        return (struct reference){.length = at[1] == '$' ? 2 : found.length};
    found.name = arena_format(arena, "%.*s", (int)(rest - inner), inner);
    rest += syntax == SYNTAX_YAML && *rest == ':';
    found.is_required = *rest == '?';
    found.fallback = *rest && !found.is_required ? rest + 1 : NULL;
    return found;
}

static const char *standard_value(const char *name)
{
    for (size_t i = 0; i < COUNT(standard); i++)
        if (text_equal(standard[i].name, name))
            return standard[i].text;
    return pattern_matches(KEPT_AS_THEY_ARE "|" OF_OTHER_SYSTEMS, name) ? "" : NULL;
}

static bool takes_more(struct reading *reading)
{
    if (reading->variables.count >= VARIABLE_LIMIT)
        LEAVE_OUT(reading, "Only the first %d variables were tried.", VARIABLE_LIMIT);
    return reading->variables.count < VARIABLE_LIMIT;
}

struct opener *variables_pass(struct reading *reading, const struct node *node, const char *name)
{
    struct arena *arena = reading->arena;
    if (!pattern_matches("^[A-Za-z_][A-Za-z0-9_]*$", name) || standard_value(name) ||
        !takes_more(reading))
        return NULL;
    if (!pairs_find(reading->variables, name))
        pairs_set(arena, &reading->variables, name, arena_format(arena, ": \"$%s\"", name));
    struct opener *opener = opener_add(reading, node, arena_format(arena, "passes in %s", name));
    opener->cause->variable = name;
    APPEND(arena, opener->cause->gaps, "environment");
    return opener;
}

/* A canary in a path or a number would stop the tool, so the launcher settles such a variable. */
static const char *settle(struct reading *reading, const struct reference *reference, enum use use)
{
    struct arena *arena = reading->arena;
    const char *name = reference->name;
    const char *value = reference->fallback ? NULL
                        : use == USE_PATH
                            ? arena_format(arena, WORLD_HOME "/from-variable/%s", name)
                        : pattern_matches("[UG]ID$", name) ? "1000"
                        : use == USE_NUMBER                ? "18080"
                                                           : "made-up";
    const char *line = pairs_find(reading->variables, name);
    if (line && text_starts(line, "export ") && !strchr(line, '$'))
        return strchr(line, '=') + 1;
    if (!takes_more(reading))
        return value;
    pairs_set(arena, &reading->variables, name,
              value ? arena_format(arena, "export %s=%s", name, value)
                    : arena_format(arena, "unset %s", name));
    NOTE(reading, "%s is %s, whatever it is on your machine.", name, text_or(value, "unset"));
    return value;
}

static const char *value_of(struct reading *reading, const struct node *node,
                            const struct reference *reference, enum use use)
{
    const char *name = reference->name;
    if (standard_value(name))
        return text_or(standard_value(name), NULL);
    if (use != USE_VALUE)
        return settle(reading, reference, use);
    if (reference->is_required && !pairs_find(reading->variables, name) && takes_more(reading))
        pairs_set(reading->arena, &reading->variables, name,
                  arena_format(reading->arena, "export %s=\"${%s:-made-up}\"; : \"$%s\"", name,
                               name, name));
    variables_pass(reading, node, name);
    return NULL;
}

static const char *fill(struct reading *reading, const struct node *node, const char *text,
                        enum use use, int depth)
{
    struct arena *arena = reading->arena;
    struct texts parts = {0};
    for (const char *sign; depth < NESTING_LIMIT && (sign = strchr(text, '$'));) {
        struct reference reference = reference_at(arena, sign, node->tree->syntax);
        const char *value = reference.name
                                ? value_of(reading, node, &reference, use)
                                : arena_format(arena, "%.*s", (int)reference.length, sign);
        APPEND(arena, parts, arena_format(arena, "%.*s", (int)(sign - text), text));
        APPEND(arena, parts,
               value ? value
                     : fill(reading, node, text_or(reference.fallback, ""), use, depth + 1));
        text = sign + reference.length;
    }
    APPEND(arena, parts, text);
    return texts_join(arena, parts, "");
}

const char *variables_fill(struct reading *reading, const struct node *node, const char *text,
                           enum use use)
{
    return fill(reading, node, text, use, 0);
}

void variables_take_all(struct reading *reading, const struct node *root, const char *value_keys)
{
    struct nodes leaves = node_leaves(reading->arena, root);
    FOR_EACH (leaf, leaves) {
        if (!strchr(leaf->text, '$'))
            continue;
        const char *keys =
            arena_format(reading->arena, "/%s/",
                         texts_join(reading->arena, node_keys(reading->arena, leaf), "/"));
        enum use use =
            pattern_matches(value_keys, keys)                                          ? USE_VALUE
            : pattern_matches("/(volumes|mounts|workspaceMount|env_file|file)/", keys) ? USE_PATH
            : pattern_matches("/(ports|expose|[a-z_]*limit[a-z_]*|cpus)/", keys)       ? USE_NUMBER
                                                                                       : USE_OTHER;
        /* Flags of `docker run` are read one by one. */
        if (!strstr(keys, "/runArgs/"))
            fill(reading, leaf, leaf->text, use, 0);
    }
}

/* A line with only a name takes its value from the launching shell. */
struct opener *variables_take_file(struct reading *reading, const struct node *node,
                                   const char *base, const char *written)
{
    struct project_copy *project = reading->scan->project;
    const char *path =
        path_from(reading->arena, base, variables_fill(reading, node, written, USE_PATH));
    const struct project_file *file = project_file(project, path);
    if (file && file->source) {
        struct error unread;
        const struct buffer *bytes = project_read(project, path, &unread);
        struct texts lines = texts_split(reading->arena, bytes ? buffer_text(bytes) : "", "\n");
        FOR_EACH (line, lines) {
            variables_pass(reading, node,
                           arena_format(reading->arena, "%.*s", (int)strcspn(line, "\r"), line));
            if (node->tree->syntax == SYNTAX_YAML && *line != '#')
                fill(reading, node, line, USE_VALUE, 0);
        }
        return NULL;
    }
    project_put(project, path, FILE_SECRET "\n");
    NOTE(reading, "%s was not read; a made-up one has the variable " FILE_SECRET ".",
         project_name(project, path));
    struct opener *opener = variables_pass(reading, node, FILE_SECRET);
    if (opener)
        opener->cause->text = arena_format(reading->arena, "passes in all of %s", written);
    return opener;
}
