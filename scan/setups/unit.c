/* A systemd service. A drop-in puts the runner in place of its commands. */
#include "scan/setups/setups.h"

#include "common/catalogue/customise.h"

#include <string.h>

#define PATH_KEYS "^(ReadWritePaths|ReadOnlyPaths|InaccessiblePaths|BindPaths|BindReadOnlyPaths)$"

static void take_paths(struct reading *reading, const struct node *entry)
{
    struct texts words = texts_split(reading->arena, entry->text, " ");
    FOR_EACH (word, words) {
        const char *path = word + strspn(word, "-+");
        path = arena_format(reading->arena, "%.*s", (int)strcspn(path, ":"), path);
        if (*path != '/' || strchr(path, '%'))
            continue;
        texts_add(reading->arena, &reading->planted, path);
        if (!pattern_matches("^(ReadWrite|Bind)", entry->key))
            continue;
        struct cause *cause =
            opener_add(reading, entry, arena_format(reading->arena, "opens %s", path))->cause;
        cause->path = path;
        cause->read_only = strstr(entry->key, "ReadOnly");
    }
}

static void take_entry(struct reading *reading, const struct node *entry)
{
    struct arena *arena = reading->arena;
    struct texts words = texts_split(arena, entry->text, " ");
    if (pattern_matches(PATH_KEYS, entry->key))
        take_paths(reading, entry);
    if (text_equal(entry->key, "EnvironmentFile") && *entry->text == '/')
        project_put(reading->scan->project, path_from(arena, "/", entry->text), "");
    if (text_equal(entry->key, "EnvironmentFile") && *entry->text)
        NOTE(reading, "%s was not read, so what it passes in was not tried.", entry->text);
    if (pattern_matches("^Exec(StartPre|StartPost|Condition)$", entry->key) && *entry->text)
        LEAVE_OUT(reading, "%s at %s did not run.", entry->key, node_place(arena, entry));
    if (text_equal(entry->key, "MemoryMax"))
        profile_fit_memory(reading->setup->profile,
                           arena_format(arena, "MemoryMax=%s", entry->text));
    FOR_EACH (word, words)
        if (pattern_matches("^(Group|SupplementaryGroups)$", entry->key) && *word)
            APPEND(arena, reading->steps,
                   arena_format(arena, "groupadd --force --system -- %s", shell_word(arena, word)));
}

static int add_file(struct reading *reading, const char *path, const char *target)
{
    const struct tree *tree = reading_take(reading, path, SYNTAX_UNIT);
    if (!tree)
        return -1;
    FOR_EACH (entry, node_children(node_child(tree->root, "Service")))
        take_entry(reading, entry);
    openers_take_signs(reading, node_child(tree->root, "Service"));
    return reading_add_file(reading, target, tree->text);
}

static const char *last_value(const struct setup *setup, const char *place)
{
    const char *value = "";
    FOR_EACH (tree, setup->trees)
        value = node_at(tree->root, place) ? node_text(tree->root, place) : value;
    return value;
}

int unit_read(struct reading *reading, const char *path)
{
    struct arena *arena = reading->arena;
    struct setup *setup = reading->setup;
    const char *drop_ins = arena_format(arena, "%s.d", path);
    struct texts files = {0};
    FOR_EACH (file, reading->scan->project->files)
        if (path_lies_in(file->path, drop_ins) && text_ends(file->path, ".conf"))
            APPEND(arena, files, file->path);
    FOR_EACH (skipped, reading->scan->project->skipped)
        if (path_lies_in(skipped, drop_ins))
            LEAVE_OUT(reading, "%s was not read; pass it with --include.",
                      project_name(reading->scan->project, skipped));
    if (add_file(reading, path, SCAN_FOLDER "/unit/scanned.service") < 0)
        return -1;
    FOR_EACH (file, files)
        if (add_file(
                reading, file,
                arena_format(arena, SCAN_FOLDER "/unit/scanned.service.d/%03zu.conf", file_at)) < 0)
            return -1;
    setup->sandbox = node_child(setup->trees.items[0]->root, "Service");
    if (!setup->sandbox)
        return node_fail(setup->trees.items[0]->root, reading->scan->err,
                         "the unit has no [Service]");
    const char *user = last_value(setup, "Service/User");
    bool is_users = !*user && (strstr(path, "/systemd/user/") ||
                               text_equal(last_value(setup, "Install/WantedBy"), "default.target"));
    if (pattern_matches("^[a-z_][a-z0-9_-]*$", user) &&
        !pattern_matches("^(yes|true|on|1)$", last_value(setup, "Service/DynamicUser")))
        APPEND(arena, reading->steps,
               arena_format(arena,
                            "getent passwd %s || { groupadd --force --system %s; useradd --system "
                            "--gid %s %s; }",
                            user, user, user, user));
    reading_set(reading, "manager", is_users ? "user" : "system");
    put_text(setup->profile, "user", is_users ? WORLD_USER : "root");
    NOTE(reading,
         "It runs as a %s service, with the runner in place of its commands and without its "
         "dependencies.",
         is_users ? "user" : "system");
    return reading_end(reading);
}
