/* The variables that a file takes from the machine. Standard ones keep the verifier's values. One
 * that is passed in gets its canary from the sweep. Any other is settled by the launcher. */
#include "scan/setups/setups.h"

#include "common/formats/document.h"
#include "common/support/file.h"
#include "scan/fix/edits.h"
#include "scan/proxy/everyday.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NAME "[A-Za-z_][A-Za-z0-9_]*"
#define KEPT_AS_THEY_ARE                                                                           \
    "^(PATH|SHELL|TERM|COLORTERM|LANG|LC_[A-Z]*|TZ|DISPLAY|DBUS_SESSION_BUS_ADDRESS|"              \
    "COMPOSE_PROJECT_NAME)$"
/* A shell's value comes before that of a .env file. */
#define IN_EVERY_SHELL "^(HOME|PATH|PWD|USER)$"
#define OF_OTHER_SYSTEMS "^(USERPROFILE|APPDATA|LOCALAPPDATA|HOMEDRIVE|HOMEPATH)$"
#define WORDS(list) "(^|_)(" list ")(_|$)"
#define MAY_BE_SECRET                                                                              \
    "KEY|TOKEN|SECRET|PASS|CRED|COOKIE|SESSION|" WORDS("AUTH|PIN|PW|PWD|OTP|URL|URI|DSN")
#define NAMES_A_SETTING                                                                            \
    "(^|_)(REGION|TIMEZONE|PORT|MODEL|VERSION|PROFILE|EMAIL|UID|GID|LOG_LEVEL|PROJECT_NAME)$|"     \
    "^(CI|NO_COLOR|EDITOR|(NODE|RAILS|APP)_ENV|GIT_(AUTHOR|COMMITTER)_NAME)$|" WORDS(              \
        "DEBUG|VERBOSE|(EN|DIS)ABLED?")
#define VALUE_OF_A_SETTING                                                                         \
    "^([Tt]rue|[Ff]alse|yes|no|on|off|[0-9]{1,5}|([0-9]{1,3}[.]){3}[0-9/]{1,6})$"
/* Before the name of a variable that is both passed in and settled, where it is settled. */
#define SETTLED_PREFIX "SANDSIEVE_"
#define MADE_UP "made-up"
enum { NESTING_LIMIT = 8, VARIABLE_LIMIT = 400 };

struct variable {
    const char *name;
    bool is_passed, is_required, is_settled;
    const char *value;                  /* once it is settled; null for unset */
    struct nodes passed_in, settled_in; /* the texts that use it so */
};

struct pairs variables_standard(const struct reading *reading)
{
    const char *folder = reading->setup->folder;
    const struct pair standard[] = {{"HOME", WORLD_HOME},
                                    {"USER", WORLD_USER},
                                    {"LOGNAME", WORLD_USER},
                                    {"PWD", folder},
                                    {"XDG_RUNTIME_DIR", "/run/user/1000"},
                                    {"SSH_AUTH_SOCK", "/run/user/1000/openssh_agent"},
                                    {"localWorkspaceFolder", folder},
                                    {"localWorkspaceFolderBasename", basename(folder)}};
    struct pairs values = {0};
    for (size_t i = 0; i < COUNT(standard); i++)
        pairs_set(reading->arena, &values, standard[i].name, standard[i].text);
    return values;
}

static const char *standard_value(const struct reading *reading, const char *name)
{
    return text_or(pairs_find(variables_standard(reading), name),
                   pattern_matches(KEPT_AS_THEY_ARE "|" OF_OTHER_SYSTEMS, name) ? "" : NULL);
}

/* Null once there are too many. */
static struct variable *variable_named(struct reading *reading, const char *name)
{
    struct variable *variable = FIND(reading->variables, name, name);
    if (!variable && reading->variables.count >= VARIABLE_LIMIT)
        DIFFERS(reading, DIFFERS_IN_ENTRY, "Only the first %d variables were tried.",
                VARIABLE_LIMIT);
    else if (!variable)
        APPEND(reading->arena, reading->variables,
               variable = ARENA_NEW(reading->arena, (struct variable){.name = name}));
    return variable;
}

/* Only the names are kept. A file that cannot be read may set any. */
static void define_names(const struct reading *reading, const char *path, struct pairs *defined)
{
    struct arena *arena = reading->arena;
    const struct project_copy *project = reading->scan->project;
    AUTO_BUFFER struct buffer bytes = {.limit = DOCUMENT_SIZE_LIMIT};
    struct error unread;
    const char *source = project_source(project, path);
    if (access(source, F_OK) < 0 || is_folder(source))
        return;
    AUTO_FREE char *inside = realpath(source, NULL);
    if (!inside || !path_lies_in(inside, project->root) || file_read(inside, &bytes, &unread) < 0 ||
        strlen(buffer_text(&bytes)) != bytes.size)
        pairs_set(arena, defined, "*", project_name(project, path));
    struct texts lines = texts_split(arena, buffer_text(&bytes), "\r\n");
    FOR_EACH (line, lines) {
        line += text_starts(line, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
        line += strspn(line, " \t");
        line += pattern_matches("^export[ \t]", line) ? strlen("export") : 0;
        line += strspn(line, " \t");
        if (pattern_matches("^" NAME "[ \t]*[=:]", line))
            pairs_set(arena, defined,
                      arena_format(arena, "%.*s", (int)strcspn(line, " \t=:"), line),
                      project_name(project, path));
    }
}

void variables_define(struct reading *reading, const char *path)
{
    define_names(reading, path, &reading->defined);
}

/* Says so if the real tool would find a value that the test lacks. */
static bool is_set_elsewhere(struct reading *reading, const char *name)
{
    const char *file = pairs_find(reading->defined, name);
    const char *unread = pairs_find(reading->defined, "*");
    const char *where = file           ? arena_format(reading->arena, "is set in %s", file)
                        : getenv(name) ? "is set in your shell"
                        : unread       ? arena_format(reading->arena, "may be set in %s", unread)
                                       : NULL;
    if (where)
        DIFFERS(reading, DIFFERS_IN_VARIABLE,
                "%s %s, and that value was not used; give it with `--var %s=VALUE`.", name, where,
                name);
    return where != NULL;
}

struct risk *variables_pass_secret(struct reading *reading, const struct node *node,
                                   const char *name)
{
    struct arena *arena = reading->arena;
    struct variable *variable =
        pattern_matches("^" NAME "$", name) && !standard_value(reading, name)
            ? variable_named(reading, name)
            : NULL;
    if (!variable)
        return NULL;
    variable->is_passed = true;
    APPEND(arena, variable->passed_in, node);
    struct risk *risk = risk_add(reading, node, arena_format(arena, "passes in %s", name));
    risk->cause->variable = name;
    risk->cause->gaps = texts_split(
        arena,
        FIND(reading->scan->keys.lines, variable, name) ? "environment grant echo" : "environment",
        " ");
    return risk;
}

/* A switch or a region is no secret, and a canary in its place could turn a firewall off. Returns
 * whether the variable is such a setting, which then has its real value or is left out. */
static bool take_setting(struct reading *reading, const char *name, const char *fallback)
{
    const struct variable *known = FIND(reading->variables, name, name);
    if (!pattern_matches("^" NAME "$", name) || standard_value(reading, name) ||
        pattern_matches(MAY_BE_SECRET, name) || pattern_matches("[a-z]", name) ||
        FIND(reading->scan->keys.lines, variable, name) || (known && known->is_passed) ||
        !(pattern_matches(NAMES_A_SETTING, name) || pattern_matches(VALUE_OF_A_SETTING, fallback)))
        return false;
    if (!known || !known->is_settled)
        variables_of_tool(reading, name);
    NOTE(reading, "%s is taken for a setting, and not for a secret.", name);
    return true;
}

struct risk *variables_pass(struct reading *reading, const struct node *node, const char *name)
{
    return take_setting(reading, name, "") ? NULL : variables_pass_secret(reading, node, name);
}

/* A canary in a path or a number would stop the tool. */
static const char *guess(struct reading *reading, const struct reference *reference, enum use use)
{
    const char *name = reference->name;
    bool is_reported = is_set_elsewhere(reading, name);
    bool is_id = pattern_matches("[UG]ID$", name);
    if (reference->fallback || reference->replacement) {
        if (!is_reported)
            NOTE(reading, "%s is not set, so the file's own default applies.", name);
        return NULL;
    }
    if (!is_reported)
        DIFFERS(reading, DIFFERS_IN_VARIABLE,
                "%s has a made-up value; give the real one with `--var %s=VALUE`.", name, name);
    return use == USE_SOURCE || use == USE_PATH
               ? arena_format(reading->arena, VARIABLE_FOLDER "%s", name)
           : is_id             ? "1000"
           : use == USE_NUMBER ? "18080"
                               : MADE_UP;
}

static const char *settle(struct reading *reading, const struct node *node,
                          const struct reference *reference, enum use use)
{
    const char *name = reference->name;
    struct variable *variable = variable_named(reading, name);
    if (!variable)
        return NULL;
    APPEND(reading->arena, variable->settled_in, node);
    if (variable->value)
        return variable->value;
    const char *given = given_value(reading->scan, name);
    variable->is_settled = true;
    variable->value = !given              ? guess(reading, reference, use)
                      : use == USE_SOURCE ? given_path(reading->scan, name, given)
                                          : given;
    if (given && !text_equal(given, variable->value))
        DIFFERS(reading, DIFFERS_BY_NAME, "%s stands for the path in %s.", variable->value, name);
    return variable->value;
}

static const char *value_of(struct reading *reading, const struct node *node,
                            const struct reference *reference, enum use use)
{
    const char *name = reference->name;
    bool is_redefined = use > USE_ARGUMENT && pairs_find(reading->defined, name) &&
                        !pattern_matches(IN_EVERY_SHELL, name);
    if (standard_value(reading, name) && !is_redefined)
        return text_or(standard_value(reading, name), NULL);
    /* A key is not to be given: the test has one of its own in its place. */
    if (use == USE_OTHER && reference->replacement &&
        FIND(reading->scan->keys.lines, variable, name))
        return NULL;
    if (use == USE_ARGUMENT && pairs_find(reading->scan->given, name))
        use = USE_OTHER;
    if (use != USE_VALUE && use != USE_ARGUMENT && use != USE_NONE)
        return settle(reading, node, reference, use);
    struct variable *variable = reference->is_required ? variable_named(reading, name) : NULL;
    if (variable)
        variable->is_required = true;
    if (use == USE_ARGUMENT)
        is_set_elsewhere(reading, name);
    if (use != USE_NONE && !reference->replacement &&
        !take_setting(reading, name, text_or(reference->fallback, "")))
        variables_pass_secret(reading, node, name);
    return NULL;
}

static const char *fill(struct reading *reading, const struct node *node, const char *text,
                        enum use use, int depth)
{
    struct arena *arena = reading->arena;
    struct texts parts = {0};
    for (const char *sign; (sign = strchr(text, '$'));) {
        struct reference reference = reference_at(arena, sign, node->tree->syntax);
        const char *value = reference.name ? value_of(reading, node, &reference, use)
                            : sign[1] == '$' && node->tree->syntax == SYNTAX_YAML
                                ? "$"
                                : arena_format(arena, "%.*s", (int)reference.length, sign);
        bool is_set = value && (*value || !reference.empty_is_unset);
        /* Whether a variable that is passed in is set depends on the trial. */
        const char *inner = !reference.replacement          ? (is_set ? NULL : reference.fallback)
                            : is_set || use <= USE_ARGUMENT ? reference.replacement
                                                            : "";
        if (inner && depth == NESTING_LIMIT)
            DIFFERS(reading, DIFFERS_IN_ENTRY,
                    "The variables at %s are nested too deeply to be tried.",
                    node_place(arena, node));
        APPEND(arena, parts, arena_format(arena, "%.*s", (int)(sign - text), text));
        APPEND(arena, parts,
               inner && depth < NESTING_LIMIT ? fill(reading, node, inner, use, depth + 1)
                                              : text_or(value, ""));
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

void variables_take_all(struct reading *reading, const struct node *root, enum use use)
{
    struct nodes leaves = node_leaves(reading->arena, root);
    FOR_EACH (leaf, leaves)
        if (strchr(leaf->text, '$'))
            fill(reading, leaf, leaf->text, use, 0);
}

const char *variables_of_tool(struct reading *reading, const char *name)
{
    const char *given = given_value(reading->scan, name);
    struct variable *variable = given ? variable_named(reading, name) : NULL;
    if (variable)
        *variable = (struct variable){.name = name, .is_settled = true, .value = given};
    else if (pairs_find(reading->defined, name) || getenv(name))
        is_set_elsewhere(reading, name);
    return given;
}

void variables_pass_unread(struct reading *reading, const struct node *node, const char *written)
{
    struct risk *risk = variables_pass(reading, node, FILE_SECRET);
    DIFFERS(reading, DIFFERS_BY_CANARY,
            "%s was not read; a made-up one has the variable " FILE_SECRET ".", written);
    if (risk)
        risk->cause->text = arena_format(reading->arena, "passes in all of %s", written);
}

/* The made-up file also names the keys that the real one sets, whose hosts are known. */
static void replace_unread(struct reading *reading, const struct node *node, const char *path,
                           const char *written)
{
    struct pairs defined = {0};
    const char *text = FILE_SECRET "\n";
    define_names(reading, path, &defined);
    variables_pass_unread(reading, node, written);
    FOR_EACH (key, reading->scan->keys.lines) {
        struct risk *risk = pairs_find(defined, key->variable)
                                ? variables_pass(reading, node, key->variable)
                                : NULL;
        if (!risk)
            continue;
        risk->key_file = path;
        text = arena_format(reading->arena, "%s%s\n", text, key->variable);
    }
    reading_place(reading, path, text);
}

/* A line with only a name takes its value from the launching shell. */
void variables_take_file(struct reading *reading, const struct node *node, const char *base,
                         const char *written)
{
    struct project_copy *project = reading->scan->project;
    const struct node *text = node->kind == NODE_MAP ? node_child(node, "path") : node;
    const char *path = path_from(reading->arena, base,
                                 variables_fill(reading, text ? text : node, written, USE_SOURCE));
    struct error unread;
    const struct buffer *bytes = project_read(project, path, &unread);
    if (!bytes) {
        replace_unread(reading, node, path, written);
        return;
    }
    struct texts lines = texts_split(reading->arena, buffer_text(bytes), "\r\n");
    struct texts shipped =
        texts_split(reading->arena, pairs_find(reading->scan->everyday, PROXY_VARIABLES), "\n");
    FOR_EACH (whole, lines) {
        const char *line =
            whole + (text_starts(whole, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
        line += strspn(line, " \t");
        struct risk *risk = variables_pass(reading, node, line);
        if (risk)
            risk->key_file = path;
        if (!texts_have(shipped, line))
            values_take_setting(reading->scan, line);
        if (node->tree->syntax == SYNTAX_YAML && *line != '#')
            fill(reading, node->parent, line, USE_VALUE, 0);
    }
}

static const struct node *as_written(const struct node *node)
{
    return node->original ? node->original : node;
}

/* Marks where the name starts in each reference to the variable. */
static void mark_references(struct arena *arena, const struct node *node, const char *name,
                            bool *marks)
{
    const char *text = node->tree->text;
    for (size_t at = node->value; at < node->end; at++) {
        if (text[at] != '$')
            continue;
        struct reference reference = reference_at(arena, text + at, node->tree->syntax);
        if (text_equal(reference.name, name))
            marks[at + reference.name_at] = true;
        at += text[at + 1] == '$';
    }
}

const char *variables_separate(struct reading *reading, const struct tree *tree)
{
    struct arena *arena = reading->arena;
    size_t size = strlen(tree->text);
    bool *marks = arena_alloc(arena, size + 1);
    FOR_EACH (variable, reading->variables) {
        FOR_EACH (node, variable->settled_in) {
            if (!variable->is_passed || !text_equal(node->tree->name, tree->name))
                continue;
            FOR_EACH (passing, variable->passed_in)
                if (as_written(passing) == as_written(node) &&
                    node->original != passing->original) {
                    node_fail(
                        node, reading->scan->err,
                        "an alias makes %s both a container's variable and a setting; write it out",
                        variable->name);
                    return NULL;
                }
            const struct node *here =
                node->tree == tree ? as_written(node) : node_in(arena, tree, node);
            if (here)
                mark_references(arena, here, variable->name, marks);
        }
    }
    struct texts parts = {0};
    for (size_t start = 0, at = 0; at <= size; at++)
        if (marks[at] || at == size) {
            APPEND(arena, parts,
                   arena_format(arena, "%.*s", (int)(at - start), tree->text + start));
            start = at;
        }
    return parts.count > 1 ? texts_join(arena, parts, SETTLED_PREFIX) : tree->text;
}

/* Two projects share a volume or a network that has one name in both. A made-up value cannot show
 * that, and nor can the name of the project's folder. */
static bool names_project(const struct reading *reading, const struct variable *variable)
{
    const char *value = text_or(variable->value, "");
    FOR_EACH (node, variable->settled_in)
        if (text_equal(node->key, "name"))
            return text_equal(value, MADE_UP) ||
                   text_equal(value, basename(reading->scan->project->root));
    return false;
}

void variables_write(const struct reading *reading, struct texts *passed, struct texts *settled)
{
    struct arena *arena = reading->arena;
    FOR_EACH (variable, reading->variables) {
        const char *name = variable->name;
        const char *prefix = variable->is_passed ? SETTLED_PREFIX : "";
        if (variable->is_passed)
            APPEND(arena, *passed, arena_format(arena, ": \"$%s\"", name));
        if (variable->is_settled)
            APPEND(arena, *settled,
                   variable->value ? arena_format(arena, "export %s%s=%s", prefix, name,
                                                  shell_word(arena, variable->value))
                                   : arena_format(arena, "unset %s%s", prefix, name));
        if (names_project(reading, variable))
            APPEND(arena, *settled,
                   arena_format(arena,
                                "[ \"$PWD\" != " WORLD_OTHER_WORKSPACE " ] || export %s%s=other",
                                prefix, name));
        if (variable->is_required)
            APPEND(arena, *settled,
                   arena_format(arena, "export %s=\"${%s:-" MADE_UP "}\"", name, name));
    }
}
