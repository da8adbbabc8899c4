/* Collects what a reader finds into a profile. */
#include "scan/setups/setups.h"

#include "common/catalogue/customise.h"
#include "common/catalogue/profile_loader.h"
#include "common/catalogue/rules.h"
#include "common/formats/formats.h"
#include "common/support/crypto.h"
#include "common/support/file.h"
#include "scan/proxy/holding.h"

#include <stdlib.h>
#include <string.h>

enum { SCRIPT_LIMIT = 20 };

const char *tree_path(const struct scan *scan, const struct tree *tree)
{
    return path_from(scan->arena, scan->project ? scan->project->base : WORLD_WORKSPACE,
                     tree->name);
}

const char *node_place(struct arena *arena, const struct node *node)
{
    return arena_format(arena, "%s:%lld", node->tree->name, node->line);
}

/* It may be stored, so it names nothing above the current folder. */
const char *typed_path(const struct scan *scan, const char *path)
{
    const char *here = text_or(arena_adopt(scan->arena, realpath(".", NULL)), "/");
    bool is_above = !text_equal(here, "/") && path_lies_in(scan->project->root, here);
    return path_word(scan->arena, path_between(scan->arena, is_above ? here : scan->project->root,
                                               project_source(scan->project, path)));
}

const char *stage_bytes(struct scan *scan, const char *bytes, size_t size)
{
    const char *path = arena_format(scan->arena, "%s/%zu", scan->stage, scan->staged++);
    return file_write(path, bytes, size, 0600, scan->err) < 0 ? NULL : path;
}

static int add_file(struct reading *reading, const char *source, const char *target)
{
    profile_stage_file(reading->setup->profile, target, SCRIPT_ENTER);
    return source ? profile_add_file(reading->setup->profile, "scan", source, target,
                                     reading->scan->err)
                  : -1;
}

void reading_place(struct reading *reading, const char *path, const char *text)
{
    path = text_or(project_resolve(reading->scan->project, path), path);
    project_put(&reading->placed, path, text);
    if (text_starts(path, WORLD_WORKSPACE "/"))
        project_put(&reading->placed,
                    arena_format(reading->arena, WORLD_OTHER_WORKSPACE "%s",
                                 path + strlen(WORLD_WORKSPACE)),
                    text);
}

void reading_set(struct reading *reading, const char *setting, const char *value)
{
    set_member(get_member(reading->setup->profile, "settings"), setting, make_text(value));
}

void reading_suspects(struct reading *reading, const struct node *node, const char *text)
{
    if (node)
        APPEND(
            reading->arena, reading->setup->suspects,
            ARENA_NEW(reading->arena,
                      (struct cause){.file = node->tree->name, .line = node->line, .text = text}));
}

struct reading *reading_begin(struct scan *scan, const struct kind *kind)
{
    struct arena *arena = scan->arena;
    json_t *profile = arena_keep(
        arena, kind->profile ? profile_from_value(kind->source, verbatim_value(kind->profile),
                                                  scan->shipped, scan->err)
                             : json_object());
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
    struct setup *setup = ARENA_NEW(arena, (struct setup){.kind = kind,
                                                          .id = id,
                                                          .folder = scan->project->base,
                                                          .profile = profile,
                                                          .home = "/root"});
    return ARENA_NEW(
        arena,
        (struct reading){
            .scan = scan, .arena = arena, .setup = setup, .kind = kind, .placed.arena = arena});
}

const struct tree *reading_take(struct reading *reading, const char *path, enum syntax syntax)
{
    const struct tree *tree =
        project_tree(reading->scan->project, path, syntax, reading->scan->err);
    bool takes_several = reading->kind->reader->takes_several_documents;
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
    values_take(reading->scan, reading->kind, tree);
    return tree;
}

/* The commands may hold values, so the profile only names the files that have them. */
void reading_take_copying(struct reading *reading, const struct node *commands)
{
    const char *folder = path_between(reading->arena, WORLD_WORKSPACE, reading->setup->folder);
    if (*node_text(commands, "open")) {
        reading_place(reading, SCAN_FOLDER "/open", node_text(commands, "open"));
        reading_set(reading, "open", "sh -e " SCAN_FOLDER "/open >&2 &&");
    }
    if (*node_text(commands, "export")) {
        reading_place(reading, SCAN_FOLDER "/export", node_text(commands, "export"));
        set_member(reading->setup->profile, "export",
                   make_format("cd {workspace}/%s && runuser -u dev -- env "
                               "XDG_RUNTIME_DIR=/run/user/1000 sh -e " SCAN_FOLDER "/export",
                               shell_word(reading->arena, folder)));
    }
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
    const char *folder =
        path_parent(arena, tree_path(reading->scan, reading->setup->trees.items[0]));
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

/* The sweep makes a target of any word in a profile's text files, and a run records its targets.
 * It does not look into an archive. */
int reading_pack(struct reading *reading)
{
    if (!reading->placed.files.count)
        return 0;
    const char *archive = stage_bytes(reading->scan, "", 0);
    const char *target =
        arena_format(reading->arena, "/var/cache/sandsieve/%s.tar", reading->kind->id);
    profile_add_to_script(reading->setup->profile, "enter",
                          arena_format(reading->arena,
                                       "tar -C / --keep-directory-symlink -xpf %s; rm %s", target,
                                       target),
                          "");
    return archive && project_pack(&reading->placed, archive, reading->scan->err) == 0
               ? add_file(reading, archive, target)
               : -1;
}

static const char *as_script(struct arena *arena, struct texts lines)
{
    return arena_format(arena, "%s\n", texts_join(arena, lines, "\n"));
}

/* The harness lists what a private copy needs at the top of the workspace, and the copy's script
 * looks for that list in its own folder. */
static void take_folder(struct reading *reading)
{
    struct arena *arena = reading->arena;
    json_t *profile = reading->setup->profile;
    const char *from =
        path_word(arena, path_between(arena, WORLD_WORKSPACE, reading->setup->folder));
    if (!get_at(profile, "settings/from"))
        return;
    reading_set(reading, "from", from);
    if (!text_equal(from, ".") && get_member(profile, "export"))
        profile_add_to_script(
            profile, "prepare", "",
            arena_format(arena,
                         "[ ! -d {workspace}/%s/.sandbox ] || runuser -u dev -- tee -a "
                         "{workspace}/%s/.sandbox/include <{workspace}/.sandbox/include",
                         from, from));
}

int reading_end(struct reading *reading)
{
    struct arena *arena = reading->arena;
    struct texts lines = {0}, settled = {0}, steps = {0};
    FOR_EACH (tree, reading->setup->trees) {
        const char *text = variables_separate(reading, tree);
        if (!text)
            return -1;
        if (text != tree->text)
            reading_place(reading, tree_path(reading->scan, tree), text);
    }
    APPEND(arena, lines, arena_format(arena, "# %s", named_addresses(reading)));
    /* Named here, a socket that the verifier lacks gets a decoy. */
    FOR_EACH (path, reading->planted)
        if (pattern_matches("^[A-Za-z0-9_./-]*([.]sock|socket)$", path))
            APPEND(arena, lines, arena_format(arena, "# %s", path));
    variables_write(reading, &lines, &settled);
    if (settled.count) {
        APPEND(arena, lines, ". " SCAN_FOLDER "/settled");
        reading_place(reading, SCAN_FOLDER "/settled", as_script(arena, settled));
    }
    FOR_EACH (path, reading->planted)
        APPEND(arena, steps,
               arena_format(arena, WORLD_SUITE "/mount-source.sh %s%s", shell_word(arena, path),
                            text_or(pairs_find(reading->shapes, path), "")));
    FOR_EACH (step, reading->steps)
        APPEND(arena, steps, step);
    if (reading->private_steps.count) {
        APPEND(arena, steps, "sh -e " SCAN_FOLDER "/steps");
        reading_place(reading, SCAN_FOLDER "/steps", as_script(arena, reading->private_steps));
    }
    if (get_at(reading->setup->profile, "settings/users"))
        reading_set(reading, "users", texts_join(arena, reading->users, " "));
    take_folder(reading);
    profile_add_to_script(reading->setup->profile, "enter", "", texts_join(arena, steps, "\n"));
    const char *variables = as_script(arena, lines);
    return reading_pack(reading) < 0
               ? -1
               : add_file(reading, stage_bytes(reading->scan, variables, strlen(variables)),
                          SCAN_FOLDER "/variables");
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
        FOR_EACH (tree, part->trees) {
            const char *digest = arena_adopt(arena, sha256_hex(tree->text, strlen(tree->text)));
            texts = arena_format(arena, "%s%s", texts, digest);
            pairs_set(arena, &scanned.files, text_of(arena_keep(arena, make_text(tree->name))),
                      digest);
        }
        FOR_EACH (risk, part->risks)
            APPEND(arena, scanned.causes, risk->cause);
        FOR_EACH (sentence, part->left_out)
            texts_add(arena, &scanned.left_out, sentence);
        FOR_EACH (sentence, part->cautions)
            texts_add(arena, &scanned.cautions, sentence);
        FOR_EACH (suspect, part->suspects)
            APPEND(arena, scanned.suspects, suspect);
        scanned.downloads = part->downloads;
        scanned.doubts = part->doubts;
        scanned.command_doubts = part->command_doubts;
    }
    scanned.digest = arena_adopt(arena, sha256_hex(texts, strlen(texts)));
    return codec_write(&scanned_format, &scanned);
}

int setup_finish(struct scan *scan, struct setup *setup)
{
    struct customisation custom = *scan->custom;
    const struct rule_reading hosts = {scan->arena, setup->profile, "--allow-host", NULL};
    custom.images = custom.configs = (struct texts){0};
    custom.allow_hosts =
        keys_declare(scan, setup->container ? setup->container : setup, setup->profile);
    if (customise_profile(setup->profile, &custom, scan->err) < 0)
        return -1;
    FOR_EACH (host, scan->custom->allow_hosts)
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
