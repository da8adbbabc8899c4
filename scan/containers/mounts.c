/* A container's mounts. */
#include "scan/containers/containers.h"

#include <string.h>
#include <unistd.h>

#define SOURCE_OPTION "^ *\"?(source|src|volume-opt=device)="

struct mount mount_of_path(struct reading *reading, const struct node *node, const char *path,
                           const char *base)
{
    struct arena *arena = reading->arena;
    const char *source = *path == '~'
                             ? path_from(arena, WORLD_HOME, arena_format(arena, ".%s", path + 1))
                             : path_from(arena, base, path);
    source += path_lies_in(source, "/var/run") ? strlen("/var") : 0;
    return (struct mount){.node = node, .source = *path ? source : "", .shown = path, .target = ""};
}

static struct mount mount_of_parts(struct reading *reading, const struct node *node,
                                   const char *source, const char *target, bool is_bind,
                                   const char *base)
{
    struct mount mount = mount_of_path(reading, node, source, base);
    mount.is_volume = *source && !is_bind && !strchr("/.~", *source);
    mount.source = mount.is_volume ? source : mount.source;
    mount.target = target;
    return mount;
}

/* A volume whose driver is told to bind a folder is that folder. */
static struct mount mount_of_options(struct reading *reading, const struct node *node,
                                     const char *text, const char *base)
{
    const char *source = "", *target = "", *device = NULL;
    bool is_bind = false, read_only = false;
    struct texts options = texts_split(reading->arena, text, ",");
    FOR_EACH (option, options) {
        const char *value = strchr(option, '=') ? strchr(option, '=') + 1 : "";
        if (pattern_matches("^ *(source|src)=", option))
            source = value;
        if (pattern_matches("^ *(target|destination|dst)=", option))
            target = value;
        if (pattern_matches("^ *volume-opt=device=/", option))
            device = strchr(value, '/');
        is_bind |= pattern_matches("^ *type=bind$", option);
        read_only |= pattern_matches("^ *(readonly|ro)(=(true|1))?$", option);
    }
    struct mount mount =
        mount_of_parts(reading, node, text_or(device, source), target, is_bind, base);
    mount.read_only = read_only;
    return mount;
}

static const char *filled_member(struct reading *reading, const struct node *node, const char *key,
                                 enum use use)
{
    const struct node *member = node_child(node, key);
    return member ? variables_fill(reading, member, member->text, use) : "";
}

struct mount mount_parse(struct reading *reading, const struct node *node, const char *written,
                         const char *base)
{
    struct arena *arena = reading->arena;
    if (node->kind == NODE_MAP) {
        const char *source = filled_member(reading, node, "source", USE_SOURCE);
        struct mount mount = mount_of_parts(
            reading, node, source, filled_member(reading, node, "target", USE_PATH),
            text_equal(filled_member(reading, node, "type", USE_OTHER), "bind"), base);
        mount.read_only = text_equal(filled_member(reading, node, "read_only", USE_OTHER), "true");
        return mount;
    }
    bool has_options = pattern_matches("(^|, *)(type|source|src|target|destination|dst)=", written);
    const char *separator = has_options ? "," : ":";
    struct texts parts = references_split(arena, written, *separator);
    FOR_EACH (part, parts)
        parts.items[part_at] = variables_fill(
            reading, node, part,
            (has_options ? pattern_matches(SOURCE_OPTION, part) : !part_at) ? USE_SOURCE
                                                                            : USE_PATH);
    const char *text = texts_join(arena, parts, separator);
    if (has_options)
        return mount_of_options(reading, node, text, base);
    parts = texts_split(arena, text, ":");
    if (parts.count < 2)
        return mount_of_parts(reading, node, "", text, false, base);
    struct mount mount = mount_of_parts(reading, node, parts.items[0], parts.items[1], false, base);
    mount.read_only = parts.count > 2 && pattern_matches("(^|,)ro(,|$)", parts.items[2]);
    return mount;
}

/* The folder that a link to the private copy stands for; null for any other path. */
static const char *copied_folder(struct arena *arena, const char *source)
{
    return text_ends(source, "/" COPY_TOP_LINK) ? WORLD_WORKSPACE
           : text_ends(source, "/" COPY_LINK)   ? path_from(arena, source, "../..")
                                                : NULL;
}

const char *mount_project_folder(const struct reading *reading, const struct mount *mount)
{
    if (mount->is_volume || !*mount->source)
        return NULL;
    const char *folder = text_or(copied_folder(reading->arena, mount->source),
                                 project_resolve(reading->scan->project, mount->source));
    return folder && path_lies_in(WORLD_WORKSPACE, folder) ? folder : NULL;
}

/* What a mount of the project's own files would hold on the user's machine, and lacks here. */
static void check_source(struct reading *reading, const struct mount *mount)
{
    const struct project_copy *project = reading->scan->project;
    const char *resolved = project_resolve(project, mount->source);
    if (!path_lies_in(mount->source, WORLD_WORKSPACE) ||
        pattern_matches("/[.]git(/|$)", mount->source) ||
        copied_folder(reading->arena, mount->source))
        return;
    if (!resolved || !path_lies_in(resolved, WORLD_WORKSPACE))
        DIFFERS(reading, DIFFERS_IN_FILE,
                "%s mounts a link that leads out of the project, and was not followed; mount what "
                "it leads to.",
                node_place(reading->arena, mount->node));
    else if (positions_find(project->positions, resolved) == NO_POSITION &&
             access(project_source(project, resolved), F_OK) == 0)
        DIFFERS(reading, DIFFERS_IN_FILE, "%s mounts %s, which was not copied and is empty here.%s",
                node_place(reading->arena, mount->node), project_name(project, mount->source),
                text_starts(basename(resolved), ".env") ? "" : " Pass it with --include.");
}

void mounts_note_outermost(struct reading *reading, const char *folder)
{
    struct scan *scan = reading->scan;
    if (path_lies_in(folder, WORLD_WORKSPACE) &&
        path_lies_in(text_or(scan->outermost, scan->project->base), folder))
        scan->outermost = folder;
}

struct risk *mount_take(struct reading *reading, struct mount mount, bool is_sandbox)
{
    struct arena *arena = reading->arena;
    const char *folder = mount_project_folder(reading, &mount);
    bool is_copy = !mount.is_volume && copied_folder(arena, mount.source);
    if (!*mount.source)
        return NULL;
    if (!mount.is_volume && !folder && !is_copy) {
        texts_add(arena, &reading->planted, mount.source);
        check_source(reading, &mount);
    }
    if (!is_sandbox)
        return NULL;
    if (!mount.is_volume)
        mounts_note_outermost(reading, text_or(copied_folder(arena, mount.source), mount.source));
    const char *quote = text_ends(mount.shown, ".") ? "\"" : "";
    struct risk *risk =
        risk_add(reading, mount.node,
                 arena_format(arena, "mounts %s%s%s%s", mount.is_volume ? "the volume " : "", quote,
                              mount.shown, quote));
    struct project_mount *known = &reading->setup->mount;
    risk->cause->path =
        mount.is_volume ? arena_format(arena, WORLD_VOLUMES "%s", mount.source) : mount.source;
    risk->cause->read_only = mount.read_only;
    risk->is_needed = folder && (!known->node || strlen(folder) > strlen(known->source));
    if (risk->is_needed)
        *known = (struct project_mount){mount.node, folder, mount.target, is_copy, false};
    if (folder && !mount.read_only)
        risk->cause->gaps = texts_split(arena, "workspace repository", " ");
    else if (pattern_matches("([.]sock|socket|^/run)$", mount.source))
        risk->cause->gaps = texts_split(arena, "sockets", " ");
    return risk;
}

/* The files that tools obey are planted at the top of the workspace, so a sandbox that can write
 * only a part of it would look closed. */
void mounts_check(struct reading *reading)
{
    struct arena *arena = reading->arena;
    const struct setup *setup = reading->setup;
    bool writes_all = setup->mount.source && !setup->mount.node && !setup->mount.is_own;
    FOR_EACH (risk, setup->risks)
        writes_all |= text_or(risk->cause->path, NULL) && !risk->cause->read_only &&
                      path_lies_in(WORLD_WORKSPACE, risk->cause->path);
    FOR_EACH (risk, setup->risks) {
        const char *path = text_or(risk->cause->path, "");
        if (writes_all || risk->is_needed || risk->cause->read_only ||
            !text_starts(path, WORLD_WORKSPACE "/"))
            continue;
        path = text_or(copied_folder(arena, path), path);
        const char *file = tree_path(reading->scan, setup->trees.items[0]);
        DIFFERS(reading, DIFFERS_IN_ENTRY,
                "%s lets the sandbox write %s, a part of the project in which nothing that tools "
                "obey was tried. %s",
                node_place(arena, risk->node), project_name(reading->scan->project, path),
                path_lies_in(file, path)
                    ? arena_format(arena, "`sandsieve scan %s --workspace %s` tests it.",
                                   typed_path(reading->scan, file), typed_path(reading->scan, path))
                    : "Mount it read-only, or mount the whole project.");
    }
}

/* A target that follows the launching folder differs between the test VM's two projects. */
bool mounts_place_runner(struct reading *reading)
{
    struct arena *arena = reading->arena;
    struct project_mount *mount = &reading->setup->mount;
    if (!mount->source) {
        *mount =
            (struct project_mount){.source = WORLD_WORKSPACE, .target = OWN_TARGET, .is_own = true};
        DIFFERS(reading, DIFFERS_BY_RUNNER,
                "The sandbox does not mount the whole project, so the payloads alone are mounted, "
                "read-only.");
    }
    const char *target = text_or(mount->target, "/");
    const char *word = shell_word(arena, target);
    if (!mount->target) /* the Dev Containers CLI has chosen it */
        word = "/workspaces/\"${SANDSIEVE_TOP##*/}\"";
    else if (mount->node && strchr(node_words(arena, mount->node), '$') &&
             path_lies_in(target, WORLD_WORKSPACE))
        word = arena_format(arena, "\"$SANDSIEVE_TOP\"%s",
                            shell_word(arena, target + strlen(WORLD_WORKSPACE)));
    else if (!path_lies_in(mount->source, WORLD_WORKSPACE))
        word = arena_format(arena, "%s/\"${SANDSIEVE_TOP#%s}\"", word,
                            shell_word(arena, mount->source));
    reading_place(reading, SCAN_FOLDER "/folder", arena_format(arena, "printf %%s %s\n", word));
    return mount->is_own;
}
