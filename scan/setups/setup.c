/* Collects what a reader finds into a profile. */
#include "scan/setups/setups.h"

#include "common/catalogue/customise.h"
#include "common/catalogue/profile_loader.h"
#include "common/catalogue/rules.h"
#include "common/formats/formats.h"
#include "common/support/crypto.h"
#include "common/support/file.h"

#include <string.h>

enum { SCRIPT_LIMIT = 20 };

const char *tree_path(struct arena *arena, const struct tree *tree)
{
    return path_from(arena, WORLD_WORKSPACE, tree->name);
}

const char *node_place(struct arena *arena, const struct node *node)
{
    return arena_format(arena, "%s:%lld", node->tree->name, node->line);
}

const char *shell_word(struct arena *arena, const char *text)
{
    return arena_adopt(arena, text_shell_word(text));
}

const char *stage_bytes(struct scan *scan, const char *bytes, size_t size)
{
    const char *path = arena_format(scan->arena, "%s/%zu", scan->stage, scan->staged++);
    return file_write(path, bytes, size, 0600, scan->err) < 0 ? NULL : path;
}

int reading_add_file(struct reading *reading, const char *target, const char *text)
{
    const char *source = stage_bytes(reading->scan, text, strlen(text));
    return source ? profile_add_file(reading->setup->profile, "scan", source, target,
                                     reading->scan->err)
                  : -1;
}

void reading_set(struct reading *reading, const char *setting, const char *value)
{
    set_member(get_member(reading->setup->profile, "settings"), setting, make_text(value));
}

struct reading *reading_begin(struct scan *scan, const struct kind *kind)
{
    struct arena *arena = scan->arena;
    json_t *profile =
        arena_keep(arena, profile_from_value(kind->source, verbatim_value(kind->profile),
                                             scan->shipped, scan->err));
    if (!profile)
        return NULL;
    const char *id = arena_format(arena, "scan/%s", kind->id);
    for (int number = 2; FIND(scan->setups, id, id); number++)
        id = arena_format(arena, "scan/%s-%d", kind->id, number);
    put_text(profile, "id", id);
    json_t *advice = json_object();
    FOR_EACH (remedy, kind->remedies)
        FOR_EACH (gap, remedy->gaps)
            set_member(
                advice, gap,
                make_format("%s `sandsieve fix` writes that change, and tries it.", remedy->says));
    json_object_update(get_member(profile, "advice"),
                       get_member(get_member(scan->shipped, kind->advice_from), "advice"));
    json_object_update_new(get_member(profile, "advice"), advice);
    struct setup *setup = ARENA_NEW(
        arena, (struct setup){.kind = kind, .id = id, .profile = profile, .home = "/root"});
    return ARENA_NEW(arena,
                     (struct reading){.scan = scan, .arena = arena, .setup = setup, .kind = kind});
}

const struct tree *reading_take(struct reading *reading, const char *path, enum syntax syntax)
{
    const struct tree *tree =
        project_tree(reading->scan->project, path, syntax, reading->scan->err);
    bool takes_several = reading->kind->reader == READER_POD;
    if (tree && tree->documents.count > 1 && !takes_several) {
        node_fail(tree->documents.items[1], reading->scan->err,
                  "a second document starts here; give it a file of its own");
        return NULL;
    }
    if (tree && tree->root->kind != NODE_MAP && !takes_several) {
        node_fail(tree->root, reading->scan->err, "expected keys with their values");
        return NULL;
    }
    if (tree)
        APPEND(reading->arena, reading->setup->trees, tree);
    return tree;
}

void reading_take_copying(struct reading *reading, const struct node *commands)
{
    struct arena *arena = reading->arena;
    if (*node_text(commands, "open"))
        reading_set(reading, "open",
                    arena_format(arena, "sh -ec %s >&2 &&",
                                 shell_word(arena, node_text(commands, "open"))));
    if (*node_text(commands, "export"))
        set_member(
            reading->setup->profile, "export",
            make_format(
                "cd {workspace} && runuser -u dev -- env XDG_RUNTIME_DIR=/run/user/1000 sh -ec %s",
                shell_word(arena, node_text(commands, "export"))));
}

/* The sweep plants at the addresses and ports that a profile's files name. Variables and paths
 * reach it in other ways, since most of those in these files are the sandbox's own. */
static const char *numbers_in(struct arena *arena, const char *text)
{
    char *numbers = text_copy(text);
    for (char *at = numbers; *at;) {
        size_t length = strcspn(at, " \t\r\n\"'=,/[]");
        if (length > strspn(at, "0123456789abcdef.:") || !strcspn(at, "0123456789f"))
            memset(at, ' ', length);
        at += length;
        if (*at)
            *at++ = ' ';
    }
    struct texts words = texts_split(arena, arena_adopt(arena, numbers), " ");
    struct texts kept = {0};
    FOR_EACH (word, words)
        if (strpbrk(word, ".:") && strpbrk(word, "0123456789") && kept.count < 100)
            texts_add(arena, &kept, word);
    return texts_join(arena, kept, " ");
}

static const char *named_addresses(const struct reading *reading)
{
    struct arena *arena = reading->arena;
    const struct project_copy *project = reading->scan->project;
    const char *folder = path_parent(arena, tree_path(arena, reading->setup->trees.items[0]));
    struct texts lines = {0};
    struct error unread;
    FOR_EACH (tree, reading->setup->trees)
        APPEND(arena, lines, numbers_in(arena, tree->text));
    FOR_EACH (file, project->files) {
        bool is_beside =
            text_ends(file->path, ".sh") && text_equal(path_parent(arena, file->path), folder);
        const struct buffer *script = is_beside && lines.count < SCRIPT_LIMIT
                                          ? project_read(project, file->path, &unread)
                                          : NULL;
        if (script)
            APPEND(arena, lines, numbers_in(arena, buffer_text(script)));
    }
    return texts_join(arena, lines, " ");
}

int reading_end(struct reading *reading)
{
    struct arena *arena = reading->arena;
    struct texts lines = {0};
    struct texts steps = {0};
    APPEND(arena, lines, arena_format(arena, "# %s", named_addresses(reading)));
    FOR_EACH (variable, reading->variables)
        APPEND(arena, lines, variable->text);
    FOR_EACH (path, reading->planted)
        APPEND(arena, steps,
               arena_format(arena, WORLD_SUITE "/mount-source.sh %s", shell_word(arena, path)));
    FOR_EACH (step, reading->steps)
        APPEND(arena, steps, step);
    reading_set(reading, "users", texts_join(arena, reading->users, " "));
    profile_add_to_script(reading->setup->profile, "setup", "", texts_join(arena, steps, "\n"));
    return reading_add_file(reading, SCAN_FOLDER "/variables",
                            arena_format(arena, "%s\n", texts_join(arena, lines, "\n")));
}

static json_t *provenance(const struct scan *scan, const struct setup *setup)
{
    struct arena *arena = scan->arena;
    const struct node *entry = setup->service ? setup->service : setup->sandbox;
    const char *texts = "";
    struct scanned scanned = {.kind = setup->kind->id,
                              .file = entry->tree->name,
                              .line = entry->line,
                              .folder = scan->project->folder};
    for (const struct setup *part = setup; part; part = part->container) {
        FOR_EACH (tree, part->trees)
            texts = arena_format(arena, "%s%s", texts,
                                 arena_adopt(arena, sha256_hex(tree->text, strlen(tree->text))));
        FOR_EACH (opener, part->openers)
            APPEND(arena, scanned.causes, opener->cause);
        FOR_EACH (sentence, part->left_out)
            texts_add(arena, &scanned.left_out, sentence);
    }
    scanned.digest = arena_adopt(arena, sha256_hex(texts, strlen(texts)));
    return codec_write(&scanned_format, &scanned);
}

int setup_finish(struct scan *scan, struct setup *setup)
{
    struct customisation custom = *scan->custom;
    const struct rule_reading hosts = {scan->arena, setup->profile, "--allow-host"};
    custom.images = (struct texts){0};
    if (customise_profile(setup->profile, &custom, scan->err) < 0)
        return -1;
    FOR_EACH (host, custom.allow_hosts)
        if (!text_equal(host, "*"))
            rules_add(&hosts,
                      (struct written_rule){
                          .text = host, .allows = true, .kind = RULE_HOST, .pattern = host});
    FOR_EACH (note, setup->notes)
        profile_note(setup->profile, note);
    put_text(setup->profile, "id", setup->id);
    set_member(setup->profile, "summary",
               make_format("%s, from %s.", setup->kind->summary, setup->trees.items[0]->name));
    set_member(setup->profile, "scanned", provenance(scan, setup));
    return 0;
}
