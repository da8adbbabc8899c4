#include "scan/scan.h"

#include "common/formats/formats.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/scratch.h"
#include "common/support/text.h"
#include "scan/containers/containers.h"
#include "scan/fix/script.h"
#include "scan/proxy/everyday.h"

#include <stdlib.h>
#include <string.h>

static struct scan *scan_open(struct arena *arena, const struct catalogue *catalogue,
                              const struct scan_request *request, struct error *err)
{
    const char *stage = scratch_for(arena, err);
    if (!stage)
        return NULL;
    struct scan *scan =
        ARENA_NEW(arena, (struct scan){.arena = arena,
                                       .request = request,
                                       .custom = arena_alloc(arena, sizeof *scan->custom),
                                       .data = catalogue->folder,
                                       .stage = stage,
                                       .shipped = arena_keep(arena, json_object()),
                                       .err = err});
    FOR_EACH (profile, catalogue->profiles)
        json_object_set(scan->shipped, profile->id, verbatim_value(profile->stored));
    bool is_loaded =
        kinds_load(arena, catalogue->folder, &scan->kinds, err) == 0 &&
        everyday_read(arena, catalogue, &scan->everyday, err) == 0 &&
        known_keys_load(arena, catalogue->folder, request->credentials, &scan->keys, err) == 0;
    return is_loaded ? scan : NULL;
}

static const char *archive_of(const struct scan *scan)
{
    return arena_format(scan->arena, "%s/project.tar", scan->stage);
}

int scan_pack(const struct scan *scan)
{
    return project_pack(scan->project, archive_of(scan), scan->err);
}

static int pack_workspace(const struct scan *scan, struct selection_request *selection)
{
    const char *base = scan->project->base;
    project_list_ignored(scan->project);
    struct workspace workspace = {
        archive_of(scan),
        text_equal(base, WORLD_WORKSPACE) ? "" : path_between(scan->arena, WORLD_WORKSPACE, base),
        scan->project->notes};
    selection->workspace = ARENA_NEW(scan->arena, workspace);
    return scan->request->packs_later ? file_write(workspace.archive, "", 0, 0600, scan->err)
                                      : scan_pack(scan);
}

struct scan *scan_workspace(struct arena *arena, const struct catalogue *catalogue,
                            const struct scan_request *request, struct selection_request *selection,
                            struct error *err)
{
    if (request->included.count && !request->workspace) {
        fail_input(err, "--include goes with --workspace");
        return NULL;
    }
    struct scan *scan = scan_open(arena, catalogue, request, err);
    if (!scan || !request->workspace)
        return scan;
    scan->project = project_open(arena, request->workspace, request->included, err);
    return scan->project && pack_workspace(scan, selection) == 0 ? scan : NULL;
}

/* A file's project is the current folder if it lies in that, or else its repository, or else the
 * folder above any hidden ones that it is in. */
static const char *root_for(const struct scan *scan, const char *file)
{
    struct arena *arena = scan->arena;
    const char *folder = path_parent(arena, file);
    const char *current = arena_adopt(arena, realpath(".", NULL));
    const char *top = repository_top(arena, folder);
    const char *hidden = strstr(folder, "/.");
    if (current && path_lies_in(folder, current))
        return current;
    if (top)
        return top;
    for (const char *next; hidden && (next = strstr(hidden + 1, "/."));)
        hidden = next;
    return hidden && hidden > folder ? arena_format(arena, "%.*s", (int)(hidden - folder), folder)
                                     : folder;
}

/* Files that the command line names are read even if git ignores them. */
static int open_project(struct scan *scan)
{
    struct arena *arena = scan->arena;
    const struct scan_request *request = scan->request;
    struct texts included = *texts_copy(arena, &request->included);
    struct texts files = {0};
    const char *root = request->workspace;
    FOR_EACH (path, request->paths) {
        const char *real = arena_adopt(arena, realpath(path, NULL));
        if (!real)
            return fail_input(scan->err, "%s does not exist", path);
        if (is_folder(real) && (request->paths.count > 1 || root))
            return fail_input(scan->err,
                              "scan takes one folder, or files with an optional --workspace");
        root = root ? root : is_folder(real) ? real : root_for(scan, real);
        if (!is_folder(real)) {
            APPEND(arena, files, real);
            texts_add(arena, &included, real);
        }
    }
    if (!(scan->project = project_open(arena, text_or(root, "."), included, scan->err)))
        return -1;
    FOR_EACH (file, files)
        APPEND(arena, scan->named,
               path_from(arena, WORLD_WORKSPACE, path_between(arena, scan->project->root, file)));
    FOR_EACH (changed, request->changed)
        project_change(scan->project, path_from(arena, WORLD_WORKSPACE, changed->name),
                       changed->text);
    return 0;
}

static void move_project(struct scan *scan, const char *folder)
{
    const struct project_copy *before = scan->project;
    struct texts named = scan->named;
    scan->project = project_moved(before, folder);
    scan->named = (struct texts){0};
    FOR_EACH (path, named)
        APPEND(scan->arena, scan->named,
               path_from(scan->arena, scan->project->base, project_name(before, path)));
}

/* A copy that reads the same files, but fetches no image. */
static struct scan *as_listing(const struct scan *scan)
{
    struct arena *arena = scan->arena;
    struct scan *trial = arena_copy(arena, scan, sizeof *scan);
    struct scan_request *listing = arena_copy(arena, scan->request, sizeof *listing);
    listing->lists_only = true;
    trial->request = listing;
    trial->err = arena_alloc(arena, sizeof *trial->err);
    trial->privacy = ARENA_NEW(arena, (struct privacy){.arena = arena});
    return trial;
}

/* The workspace is the folder that is scanned, unless a sandbox mounts more of the repository
 * around it. Only reading the set-ups shows that. */
static void place_project(struct scan *scan)
{
    struct scan *trial = as_listing(scan);
    move_project(trial, scan->project->folder);
    setups_find(trial);
    if (trial->outermost && !text_equal(trial->outermost, trial->project->base))
        move_project(scan, path_between(scan->arena, trial->outermost, trial->project->base));
}

static void add_remarks(struct scan *scan)
{
    struct arena *arena = scan->arena;
    struct texts scripts = old_scripts_of(scan);
    FOR_EACH (name, scripts)
        APPEND(arena, scan->remarks,
               arena_format(arena,
                            "%s is an old version, which can delete your files and lose the "
                            "sandbox's commits. Do not run it; `sandsieve fix` replaces it.",
                            name));
    FOR_EACH (variable, scan->given)
        if (!texts_have(scan->used, variable->name))
            APPEND(arena, scan->remarks,
                   arena_format(arena,
                                "--var %s was not used: no file needs it, but for a container's "
                                "variable or a standard one, which never gets your value.",
                                variable->name));
    FOR_EACH (key, scan->keys.lines) {
        bool is_used = key_at >= scan->keys.given;
        FOR_EACH (setup, scan->setups)
            is_used |= get_member(get_member(setup->profile, "credentials"), key->variable) != NULL;
        if (!is_used)
            APPEND(arena, scan->remarks,
                   arena_format(arena, "--credential was not used: no set-up names %s.",
                                key->variable));
    }
    FOR_EACH (glob, scan->request->skipped)
        if (!texts_have(scan->used, glob))
            APPEND(arena, scan->remarks,
                   arena_format(arena, "`--skip %s` names no set-up.", shell_word(arena, glob)));
}

static const struct scan_options *options_of(const struct scan *scan)
{
    struct arena *arena = scan->arena;
    const struct scan_request *request = scan->request;
    struct scan_options options = {.skipped = request->skipped,
                                   .allow_hosts = scan->custom->allow_hosts,
                                   .credentials = request->credentials,
                                   .service = request->service,
                                   .editor = request->editor,
                                   .keeps_going = request->keeps_going};
    FOR_EACH (path, scan->named)
        APPEND(arena, options.files, project_name(scan->project, path));
    FOR_EACH (variable, scan->given)
        APPEND(arena, options.needs, arena_format(arena, "--var %s", variable->name));
    if (request->included.count)
        APPEND(arena, options.needs, "--include");
    if (scan->custom->images.count)
        APPEND(arena, options.needs, "--image");
    if (scan->custom->configs.count)
        APPEND(arena, options.needs, "--config");
    return ARENA_NEW(arena, options);
}

static int check_configs_used(const struct scan *scan)
{
    FOR_EACH (given, scan->custom->configs)
        if (!texts_have(scan->used, given))
            return fail_input(scan->err,
                              "--config: this project has no settings of an agent that takes %s; "
                              "to test that file alone, give it to `sandsieve run --profile`",
                              given);
    return 0;
}

static int read_setups(struct scan *scan)
{
    if (setups_find(scan) < 0 || images_check_used(scan) < 0 || check_configs_used(scan) < 0)
        return -1;
    FOR_EACH (setup, scan->setups)
        if (setup_finish(scan, setup) < 0)
            return -1;
    add_remarks(scan);
    return 0;
}

/* Only images take time to get, so the files are read twice only where some may be fetched. */
static int announce_and_read(struct scan *scan)
{
    const struct scan_request *request = scan->request;
    bool may_wait = request->registry || scan->custom->images.count ||
                    !text_equal(getenv("SANDSIEVE_ENGINE"), "none");
    struct scan *listing = request->announce && may_wait ? as_listing(scan) : NULL;
    if (listing && read_setups(listing) == 0)
        request->announce(scan->announced = listing);
    if (read_setups(scan) < 0)
        return -1;
    if (request->announce && !scan->announced)
        request->announce(scan->announced = scan);
    return 0;
}

struct scan *scan_project(struct arena *arena, const struct catalogue *catalogue,
                          const struct scan_request *request, struct selection_request *selection,
                          struct error *err)
{
    struct scan *scan = scan_open(arena, catalogue, request, err);
    if (!scan)
        return NULL;
    scan->custom = ARENA_NEW(arena, selection->custom);
    if (!selection->privacy)
        selection->privacy = ARENA_NEW(arena, (struct privacy){.arena = arena});
    scan->privacy = selection->privacy;
    if (given_parse(scan) < 0 || open_project(scan) < 0)
        return NULL;
    if (*scan->project->folder)
        place_project(scan);
    if (announce_and_read(scan) < 0)
        return NULL;
    json_t *profiles = arena_keep(arena, json_object());
    FOR_EACH (setup, scan->setups)
        json_object_set(profiles, setup->id, setup->profile);
    selection->scanned = profiles;
    selection->setups = scan->found;
    selection->scan = options_of(scan);
    selection->custom = (struct customisation){0};
    return request->lists_only || pack_workspace(scan, selection) == 0 ? scan : NULL;
}
