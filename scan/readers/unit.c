/* A systemd service. A drop-in puts the runner in place of its command. */
#include "scan/setups/setups.h"

#include "common/catalogue/customise.h"

#include <stdlib.h>
#include <string.h>

#define PATH_KEYS                                                                                  \
    "^((ReadWrite|ReadOnly|Inaccessible)(Paths|Directories)|BindPaths|BindReadOnlyPaths)$"
#define TRUE_WORDS "^(yes|true|on|1)$"
#define PREFIXES "@-:+!|"
/* KEY=VALUE of what the session cannot give the service. */
#define DROPPED                                                                                    \
    "^(Exec(StartPre|StartPost|Condition)|JoinsNamespaceOf|Sockets|PassEnvironment)=.|"            \
    "^Standard(Input|Output|Error)=(tty|socket|fd)|^StandardInput=file:"

struct unit {
    struct reading *reading;
    struct arena *arena;
    struct nodes entries; /* of all sections and files, in order */
    bool is_users;
};

/* Those that no later empty one has taken back. */
static struct nodes in_force(const struct unit *unit, const char *key)
{
    struct nodes found = {0};
    FOR_EACH (entry, unit->entries) {
        if (text_equal(entry->key, key) && !*entry->text)
            found = (struct nodes){0};
        else if (text_equal(entry->key, key))
            APPEND(unit->arena, found, entry);
    }
    return found;
}

static const char *last_value(const struct unit *unit, const char *key)
{
    struct nodes entries = in_force(unit, key);
    return entries.count ? entries.items[entries.count - 1]->text : "";
}

/* As systemd.syntax(7) has them: quotes group, and a backslash takes the next character. */
static struct texts words_of(struct arena *arena, const char *text)
{
    struct texts words = {0};
    while (*(text += strspn(text, " \t"))) {
        char *word = arena_alloc(arena, strlen(text) + 1), *to = word;
        for (char quote = '\0'; *text && (quote || !strchr(" \t", *text)); text++) {
            if (*text == quote || (!quote && strchr("\"'", *text)))
                quote = (char)(quote ? '\0' : *text);
            else if (*text == '\\' && text[1])
                *to++ = *++text;
            else
                *to++ = *text;
        }
        APPEND(arena, words, word);
    }
    return words;
}

/* Null if it has a specifier that depends on more than the manager. */
static const char *without_specifiers(const struct unit *unit, const char *path)
{
    static const struct {
        char letter;
        const char *system, *user;
    } specifiers[] = {{'h', "/root", WORLD_HOME},
                      {'t', "/run", "/run/user/1000"},
                      {'S', "/var/lib", WORLD_HOME "/.local/state"},
                      {'C', "/var/cache", WORLD_HOME "/.cache"},
                      {'L', "/var/log", WORLD_HOME "/.local/state/log"},
                      {'E', "/etc", WORLD_HOME "/.config"},
                      {'D', "/usr/share", WORLD_HOME "/.local/share"},
                      {'T', "/tmp", "/tmp"},
                      {'V', "/var/tmp", "/var/tmp"},
                      {'u', "root", WORLD_USER},
                      {'U', "0", "1000"},
                      {'N', "scanned", "scanned"},
                      {'p', "scanned", "scanned"},
                      {'%', "%", "%"}};
    const char *sign = strchr(path, '%');
    for (size_t i = 0; sign && i < COUNT(specifiers); i++) {
        const char *rest =
            specifiers[i].letter == sign[1] ? without_specifiers(unit, sign + 2) : NULL;
        if (rest)
            return arena_format(unit->arena, "%.*s%s%s", (int)(sign - path), path,
                                unit->is_users ? specifiers[i].user : specifiers[i].system, rest);
    }
    return sign ? NULL : path;
}

static void take_paths(const struct unit *unit, const struct node *entry)
{
    struct reading *reading = unit->reading;
    struct texts words = words_of(unit->arena, entry->text);
    FOR_EACH (word, words) {
        word += strspn(word, "-+");
        int length = (int)(text_starts(entry->key, "Bind") ? strcspn(word, ":") : strlen(word));
        const char *path =
            without_specifiers(unit, arena_format(unit->arena, "%.*s", length, word));
        if (!path)
            DIFFERS(reading, DIFFERS_IN_ENTRY,
                    "Nothing was planted at the path of %s, which depends on the machine or the "
                    "unit's name.",
                    node_place(unit->arena, entry));
        if (!path || *path != '/')
            continue;
        path = path_from(unit->arena, "/", path);
        texts_add(unit->arena, &reading->planted, path);
        if (!pattern_matches("^(ReadWrite|Bind)", entry->key))
            continue;
        struct cause *cause =
            risk_add(reading, entry, arena_format(unit->arena, "opens %s", path))->cause;
        cause->path = path;
        cause->read_only = strstr(entry->key, "ReadOnly");
    }
}

/* "+" runs a command outside the sandbox, and "!" or "!!" runs it as root. */
static const char *privilege_of(const struct node *entry)
{
    size_t length = strspn(entry->text, PREFIXES);
    const char *bang = memchr(entry->text, '!', length);
    return memchr(entry->text, '+', length) || pattern_matches(" ; [@:-]*[+]", entry->text) ? "+"
           : bang                                       ? (bang[1] == '!' ? "!!" : "!")
           : pattern_matches(" ; [@:-]*!", entry->text) ? "!"
                                                        : "";
}

static void take_command(const struct unit *unit, const struct node *entry, const char **prefix)
{
    struct reading *reading = unit->reading;
    const char *privilege = privilege_of(entry);
    bool is_main = text_equal(entry->key, "ExecStart");
    if (!is_main &&
        (*privilege || pattern_matches(TRUE_WORDS, last_value(unit, "PermissionsStartOnly"))))
        DIFFERS(reading, DIFFERS_IN_ENTRY,
                "%s at %s has more rights than the service, and did not run.", entry->key,
                node_place(unit->arena, entry));
    if (!is_main || !*privilege)
        return;
    risks_take_sign(reading, entry, arena_format(unit->arena, "ExecStart=%s", privilege),
                    arena_format(unit->arena, "ExecStart with the prefix %s", privilege));
    if (!**prefix || text_equal(*prefix, "!!") || text_equal(privilege, "+"))
        *prefix = privilege;
}

static void take_entry(const struct unit *unit, const struct node *entry, const char **prefix)
{
    struct arena *arena = unit->arena;
    struct reading *reading = unit->reading;
    struct texts words = words_of(arena, entry->text);
    if (pattern_matches(DROPPED, arena_format(arena, "%s=%s", entry->key, entry->text)))
        DIFFERS(reading, DIFFERS_IN_ENTRY, "%s at %s was not tried.", entry->key,
                node_place(arena, entry));
    else if (pattern_matches("^Exec(Start|Reload|Stop|StopPost)$", entry->key))
        take_command(unit, entry, prefix);
    if (pattern_matches("^(Load|Import)Credential", entry->key))
        DIFFERS(reading, DIFFERS_IN_ENTRY, "The credential that %s hands over was not tried.",
                node_place(arena, entry));
    if (pattern_matches(PATH_KEYS, entry->key))
        take_paths(unit, entry);
    if (text_equal(entry->key, "EnvironmentFile")) {
        variables_pass_unread(reading, entry, entry->text + (*entry->text == '-'));
        reading_set(reading, "passes", "file");
    }
    if (text_equal(entry->key, "MemoryMax"))
        profile_fit_memory(reading->setup->profile,
                           arena_format(arena, "MemoryMax=%s", entry->text));
    FOR_EACH (word, words) {
        if (text_equal(entry->key, "Environment"))
            values_take_setting(reading->scan, word);
        if (pattern_matches("^(Group|SupplementaryGroups)$", entry->key))
            APPEND(arena, reading->steps,
                   arena_format(arena, "groupadd --force --system -- %s", shell_word(arena, word)));
    }
    risks_take_entry(reading, entry);
}

static int add_file(struct unit *unit, const char *path, const char *target)
{
    const struct tree *tree = reading_take(unit->reading, path, SYNTAX_UNIT);
    if (!tree)
        return -1;
    FOR_EACH (section, tree->root->children)
        FOR_EACH (entry, section->children)
            APPEND(unit->arena, unit->entries, entry);
    reading_place(unit->reading, target, tree->text);
    return 0;
}

/* For a-b.service they are in a-b.service.d, a-.service.d and service.d. */
static bool holds_drop_ins(struct arena *arena, const char *folder, const char *unit)
{
    const char *name = basename(folder);
    size_t stem = text_ends(name, "-.service.d") ? strlen(name) - strlen(".service.d") : 0;
    return text_equal(path_parent(arena, folder), path_parent(arena, unit)) &&
           (text_equal(name, "service.d") || (stem && strncmp(name, basename(unit), stem) == 0) ||
            text_equal(folder, arena_format(arena, "%s.d", unit)));
}

/* By their own names, of which the one in the folder with the longest name counts. */
static int by_name(const void *one, const void *other)
{
    const char *a = *(const char *const *)one, *b = *(const char *const *)other;
    int order = strcmp(basename(a), basename(b));
    return order ? order : (int)strlen(b) - (int)strlen(a);
}

static int add_drop_ins(struct unit *unit, const char *path)
{
    struct arena *arena = unit->arena;
    const struct project_copy *project = unit->reading->scan->project;
    struct texts files = {0};
    FOR_EACH (file, project->files) {
        const char *folder =
            text_ends(file->path, "service.d") && holds_drop_ins(arena, file->path, path)
                ? project_resolve(project, file->path)
                : NULL;
        if (folder && positions_find(project->positions, folder) == NO_POSITION)
            reading_lacks(unit->reading, file->path);
        for (size_t i = 0; folder && i < project->files.count; i++)
            if (text_ends(project->files.items[i]->path, ".conf") &&
                text_equal(path_parent(arena, project->files.items[i]->path), folder))
                APPEND(arena, files, project->files.items[i]->path);
    }
    FOR_EACH (skipped, project->skipped)
        if (strstr(skipped, "service.d") &&
            (holds_drop_ins(arena, skipped, path) ||
             holds_drop_ins(arena, path_parent(arena, skipped), path)))
            reading_lacks(unit->reading, skipped);
    if (files.count)
        qsort(files.items, files.count, sizeof *files.items, by_name);
    FOR_EACH (file, files)
        if ((!file_at || !text_equal(basename(file), basename(files.items[file_at - 1]))) &&
            add_file(
                unit, file,
                arena_format(arena, SCAN_FOLDER "/unit/scanned.service.d/%03zu.conf", file_at)) < 0)
            return -1;
    return 0;
}

static void take_manager(const struct unit *unit)
{
    struct reading *reading = unit->reading;
    const char *user = last_value(unit, "User");
    if (pattern_matches("^[a-z_][a-z0-9_-]*$", user) &&
        !pattern_matches(TRUE_WORDS, last_value(unit, "DynamicUser")))
        APPEND(unit->arena, reading->steps,
               arena_format(unit->arena,
                            "getent passwd %s || { groupadd --force --system %s; useradd --system "
                            "--gid %s %s; }",
                            user, user, user, user));
    reading_set(reading, "manager", unit->is_users ? "user" : "system");
    put_text(reading->setup->profile, "user", unit->is_users ? WORLD_USER : "root");
    DIFFERS(reading, DIFFERS_BY_RUNNER,
            "It runs as a %s service, with the runner in place of its command.",
            unit->is_users ? "user" : "system");
    DIFFERS(reading, DIFFERS_BY_SCHEDULING, "It starts once, and waits for no other unit.");
}

static int read_unit(struct reading *reading, struct texts files)
{
    struct unit unit = {.reading = reading, .arena = reading->arena};
    struct setup *setup = reading->setup;
    const char *path = FIRST(files), *prefix = "";
    if (text_ends(path, "@.service"))
        return UNTESTED_BECAUSE(reading,
                                "It is a template, and what it opens depends on its instance. "
                                "Scan a copy with the instance written in.");
    if (add_file(&unit, path, SCAN_FOLDER "/unit/scanned.service") < 0 ||
        add_drop_ins(&unit, path) < 0)
        return -1;
    setup->sandbox = node_child(setup->trees.items[0]->root, "Service");
    if (!setup->sandbox)
        return node_fail(setup->trees.items[0]->root, reading->scan->err,
                         "the unit has no [Service]");
    unit.is_users = !*last_value(&unit, "User") &&
                    (strstr(path, "/systemd/user/") ||
                     text_equal(last_value(&unit, "WantedBy"), "default.target"));
    FOR_EACH (entry, unit.entries) {
        struct nodes standing = in_force(&unit, entry->key);
        if (CONTAINS(standing, entry))
            take_entry(&unit, entry, &prefix);
    }
    const char *socket =
        arena_format(unit.arena, "%.*s.socket", (int)(strlen(path) - strlen(".service")), path);
    if (project_file(reading->scan->project, socket))
        DIFFERS(reading, DIFFERS_IN_ENTRY, "The socket that %s hands over was not tried.",
                project_name(reading->scan->project, socket));
    reading_set(reading, "prefix", shell_word(unit.arena, prefix));
    take_manager(&unit);
    return reading_end(reading);
}

/* D-Bus has files with the same ending. */
static bool is_of_bus(const struct scan *scan, const struct kind *kind, const struct tree *tree)
{
    (void)scan, (void)kind;
    return node_child(tree->root, "D-BUS Service") && !node_child(tree->root, "Service");
}

const struct reader unit_reader = {
    .name = "unit", .rank = 3, .disowns = is_of_bus, .read = read_unit};
