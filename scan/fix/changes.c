#include "scan/fix/changes.h"

#include "common/support/file.h"
#include "common/trees/edit.h"
#include "results/record/causes.h"
#include "scan/fix/edits.h"
#include "scan/fix/proxying.h"
#include "scan/fix/script.h"
#include "scan/setups/setups.h"

#include <string.h>

struct proposing {
    struct arena *arena;
    const struct scan *scan;
    const struct setup *setup;
    const struct proxying *proxying; /* may be null */
    bool needs_network;
    struct changes possible;
};

static void add_possible(struct proposing *proposing, struct change change)
{
    change.setup = proposing->setup;
    APPEND(proposing->arena, proposing->possible, ARENA_NEW(proposing->arena, change));
}

/* Those that need a copy, those that need none, or all. */
static void add_remedies(struct proposing *proposing, const struct kind *kind, enum maybe copying)
{
    const struct proxying *proxying = proposing->proxying;
    FOR_EACH (remedy, kind->remedies)
        if (!(remedy->cuts_network && proposing->needs_network) &&
            (!remedy->needs_proxy || proxying) &&
            (copying == MAYBE_UNKNOWN || copying == maybe_of(remedy->needs_copy)))
            add_possible(proposing, (struct change){
                                        .says = remedy->needs_proxy ? proxying->says : remedy->says,
                                        .remedy = remedy,
                                        .proxying = remedy->needs_proxy ? proxying : NULL});
}

static const char *taking_out(struct arena *arena, const struct risk *risk)
{
    const char *variable = text_or(risk->cause->variable, "");
    bool may_be_key = pattern_matches("KEY|TOKEN", variable);
    return arena_format(
        arena, "Take out %s, which %s.%s", node_place(arena, risk->node), risk->cause->text,
        may_be_key ? arena_format(arena,
                                  " If the work needs that key, `--credential HOST=%s` moves it to "
                                  "a proxy.",
                                  variable)
                   : "");
}

/* A dev container that Compose starts is tightened in the compose file, but opens its copy itself.
 */
static void list_possible(struct proposing *proposing, const struct profile *profile)
{
    const struct setup *setup = proposing->setup;
    proposing->proxying = proxying_for(proposing->scan, setup);
    proposing->needs_network =
        proposing->proxying || setup->proxy_folder || proposing->scan->custom->allow_hosts.count ||
        profile->allow_hosts.count > (size_t)texts_have(profile->allow_hosts, "*");
    FOR_EACH (risk, setup->risks) {
        bool has_key = entry_has_key(proposing->scan, setup, risk->node);
        proposing->needs_network |= has_key;
        if (!risk->is_needed && !has_key)
            add_possible(proposing,
                         (struct change){.risk = risk, .says = taking_out(proposing->arena, risk)});
    }
    FOR_EACH (rule, profile->rules)
        if (*rule->instead)
            add_possible(proposing, (struct change){.respelt = rule,
                                                    .says = arena_format(
                                                        proposing->arena, "Write \"%s\" as \"%s\".",
                                                        rule->rule, rule->instead)});
    add_remedies(proposing, setup->kind, setup->service_kind ? MAYBE_YES : MAYBE_UNKNOWN);
    if (setup->service_kind)
        add_remedies(proposing, setup->service_kind, MAYBE_NO);
}

static bool is_behind(const struct risk *risk, const struct cause *cause)
{
    return risk && cause && risk->cause->line == cause->line &&
           text_equal(risk->cause->file, cause->file) && text_equal(risk->cause->text, cause->text);
}

/* An entry that opens a path or a variable explains a breach alone. Any other may need more. */
static void aim_at(const struct proposing *proposing, const struct trial_result *trial,
                   const struct exposure *exposure)
{
    struct aim *aim =
        ARENA_NEW(proposing->arena, (struct aim){.trial = trial, .exposure = exposure});
    const struct cause *cause = cause_of(trial, exposure);
    bool is_explained = false, moves_key = false;
    FOR_EACH (risk, proposing->setup->risks)
        moves_key |=
            is_behind(risk, cause) && entry_has_key(proposing->scan, proposing->setup, risk->node);
    FOR_EACH (change, proposing->possible) {
        if (is_behind(change->risk, cause) || (change->proxying && moves_key) ||
            (change->remedy && !is_explained &&
             texts_have(change->remedy->gaps, result_gap(trial))))
            APPEND(proposing->arena, change->aims, aim);
        is_explained |= is_behind(change->risk, cause) && (*cause->path || *cause->variable);
    }
}

void changes_propose(const struct scan *scan, const struct setup *setup,
                     const struct review *review, struct changes *changes)
{
    struct proposing proposing = {.arena = scan->arena, .scan = scan, .setup = setup};
    const struct column *column = FIND(review->columns, id, setup->id);
    if (!column)
        return;
    list_possible(&proposing, column->profile->profile);
    FOR_EACH (remark, FIND(review->decisions, profile, setup->id)->remarks) {
        const struct cell *cell = remark->consequence == CONSEQUENCE_REJECTS
                                      ? column_cell(column, remark->subject)
                                      : NULL;
        if (cell && !remark->targets.count)
            aim_at(&proposing, cell->cause, NULL);
        FOR_EACH (target, remark->targets)
            if (cell && remark_blocks(target))
                aim_at(&proposing, cell->cause, target->exposure);
    }
    FOR_EACH (change, proposing.possible) {
        FOR_EACH (rule, column->profile->rules)
            if (change->respelt && rule->result == RULE_FAILED && rule->trial &&
                text_equal(rule->rule, change->respelt->rule))
                APPEND(scan->arena, change->aims,
                       ARENA_NEW(scan->arena, (struct aim){rule->trial, NULL, rule}));
        if (change->aims.count)
            APPEND(scan->arena, *changes, change);
    }
}

struct changes changes_required(const struct scan *scan)
{
    struct changes changes = {0};
    struct texts names = old_scripts_of(scan);
    FOR_EACH (name, names)
        APPEND(scan->arena, changes,
               ARENA_NEW(scan->arena,
                         (struct change){
                             .setup = FIRST(scan->setups),
                             .says = arena_format(
                                 scan->arena,
                                 "Replace %s, which can lose your work. "
                                 "Do not run the old one again: the new one exports its copy.",
                                 name),
                             .script = name}));
    return changes;
}

static bool respell(struct editing *editing, const struct setup *setup,
                    const struct profile_rule *rule)
{
    const struct tree *original = FIND(setup->trees, name, rule->file);
    struct nodes leaves =
        original ? node_leaves(editing->arena, editing_current(editing, original)->root)
                 : (struct nodes){0};
    const struct privacy *privacy = editing->scan->privacy;
    const struct node *node =
        FIND(leaves, text, privacy_reveal(editing->arena, privacy, rule->rule));
    return node &&
           editing_commit(editing,
                          tree_replace(editing->arena, node,
                                       arena_keep(editing->arena,
                                                  make_text(privacy_reveal(editing->arena, privacy,
                                                                           rule->instead)))));
}

/* A dev container with no mount of its own gets the usual one, written out. */
static bool add_mount(struct editing *editing, const struct setup *setup, const char *link)
{
    struct arena *arena = editing->arena;
    const struct tree *tree = editing_current(editing, setup->sandbox->tree);
    const char *within = setup->folder + strlen(WORLD_WORKSPACE);
    const char *target =
        arena_format(arena, "/workspaces/%s",
                     *within ? basename(project_source(editing->scan->project, WORLD_WORKSPACE))
                             : "${localWorkspaceFolderBasename}");
    if (!node_child(tree->root, "workspaceFolder"))
        tree = tree_set(arena, tree, texts_split(arena, "workspaceFolder", "/"),
                        arena_keep(arena, make_format("%s%s", target, within)));
    json_auto_t *written =
        make_format("source=${localWorkspaceFolder}/%s,target=%s,type=bind", link, target);
    return tree &&
           editing_commit(
               editing, tree_set(arena, tree, texts_split(arena, "workspaceMount", "/"), written));
}

/* The script links to its own folder's place in the copy, and to the top of the repository. Null if
 * the workspace is neither. */
static const char *link_for(const struct project_copy *project, const struct setup *setup)
{
    const char *top = path_from(project->arena, WORLD_WORKSPACE, project->folder);
    return text_equal(setup->folder, WORLD_WORKSPACE) ? COPY_LINK
           : text_equal(project->base, top)           ? COPY_TOP_LINK
                                                      : NULL;
}

static bool mount_copy(struct editing *editing, const struct setup *setup)
{
    struct arena *arena = editing->arena;
    const struct project_mount *mount = &setup->mount;
    const char *link = link_for(editing->scan->project, setup);
    if (!link || !text_equal(mount->source, WORLD_WORKSPACE) || mount->is_own || mount->is_copy)
        return false;
    if (!mount->node)
        return add_mount(editing, setup, link);
    const struct node *node =
        node_in(arena, editing_current(editing, mount->node->tree), mount->node);
    node = node && node->kind == NODE_MAP ? node_child(node, "source") : node;
    if (!node)
        return false;
    bool has_options = pattern_matches("(^|, *)(source|src)=", node->text);
    const char *separator = has_options ? "," : ":";
    struct texts parts = references_split(arena, node->text, *separator);
    FOR_EACH (part, parts)
        if (has_options ? pattern_matches("^ *(source|src)=", part) : !part_at)
            parts.items[part_at] =
                arena_format(arena, "%.*s%s/%s", (int)strlen(part) - text_ends(part, "/"), part,
                             setup->folder + strlen(WORLD_WORKSPACE), link);
    return editing_commit(
        editing, tree_replace(arena, node,
                              arena_keep(arena, make_text(texts_join(arena, parts, separator)))));
}

static bool apply_remedy(struct editing *editing, const struct change *change,
                         const struct remedy *remedy)
{
    const struct setup *setup = change->setup;
    const struct node *entry =
        CONTAINS(setup->kind->remedies, remedy) ? setup->sandbox : setup->service;
    json_auto_t *known =
        pack_value("{s:o, s:O*}", "values",
                   change->proxying ? proxying_values(editing->scan, setup, change->proxying)
                                    : pack_value("{s:s}", "home", setup->home),
                   "inherited", setup->kind->reader->changes_profiles ? setup->profile : NULL);
    FOR_EACH (edit, remedy->edits)
        if (edit->kind == EDIT_MOUNT_COPY ? !mount_copy(editing, setup)
                                          : !editing_apply(editing, entry, edit, known))
            return false;
    return true;
}

/* A dev container that Compose starts has a part of its own in that. */
static bool apply_proxy(struct editing *editing, const struct change *change)
{
    const struct setup *setup = change->setup;
    return proxying_prepare(editing, setup) && apply_remedy(editing, change, change->remedy) &&
           (!setup->service_kind ||
            apply_remedy(editing, change, FIND(setup->kind->remedies, id, "fresh-proxy")));
}

/* Adds the lines that a file of patterns lacks, which need not exist. */
static void add_patterns(const struct scan *scan, const char *name, struct texts patterns,
                         struct pairs *files)
{
    struct arena *arena = scan->arena;
    struct error absent;
    const struct buffer *own =
        project_read(scan->project, path_from(arena, scan->project->base, name), &absent);
    const char *text = own ? buffer_text(own) : "";
    struct texts lines = texts_split(arena, text, "\r\n"), added = {0};
    FOR_EACH (pattern, patterns)
        if (!texts_have(lines, pattern))
            APPEND(arena, added, pattern);
    if (added.count)
        pairs_set(arena, files, name,
                  arena_format(arena, "%s\n%s", texts_join(arena, added, "\n"), text));
}

/* The clone gets the folders that the work was given, though git ignores them. */
static void add_script(const struct scan *scan, const struct setup *setup, const char *script,
                       struct pairs *files)
{
    struct arena *arena = scan->arena;
    const struct project_copy *project = scan->project;
    if (setup->kind->reader->changes_profiles) {
        pairs_set(arena, files, name_beside(arena, setup->sandbox->tree->name, "copy.sh"), script);
        return;
    }
    const char *name = project_name(project, path_from(arena, setup->folder, COPY_SCRIPT));
    bool is_at_top = !*project->folder && text_equal(setup->folder, project->base);
    struct texts folders = {0};
    FOR_EACH (source, project->included)
        if (is_folder(source) && path_lies_in(source, project->root))
            APPEND(arena, folders,
                   arena_format(arena, "%s/",
                                is_at_top ? source + strlen(project->root) : basename(source)));
    pairs_set(arena, files, name, script);
    add_patterns(scan, name_beside(arena, name, ".gitignore"),
                 texts_split(arena, is_at_top ? "/work" : "/repository /work", " "), files);
    add_patterns(scan, name_beside(arena, name, "include"), folders, files);
}

bool changes_apply(const struct scan *scan, struct changes changes, const char *copy_script,
                   struct pairs *files)
{
    struct arena *arena = scan->arena;
    struct editing editing = {.scan = scan, .arena = arena};
    FOR_EACH (change, changes) {
        const struct setup *setup = change->setup;
        if (change->script)
            pairs_set(arena, files, change->script, copy_script);
        else if (!(change->proxying ? apply_proxy(&editing, change) &&
                                          proxying_add_files(scan, changes, setup, files)
                   : change->remedy ? apply_remedy(&editing, change, change->remedy)
                   : change->risk   ? editing_take_out(&editing, change->risk)
                                    : respell(&editing, setup, change->respelt)))
            return false;
        if (change->remedy && change->remedy->needs_copy)
            add_script(scan, setup, copy_script, files);
    }
    FOR_EACH (tree, editing.trees)
        pairs_set(arena, files, tree->name, tree->text);
    return true;
}
