/* A launch command may name files of the user's machine that the verifier lacks. A sweep has them
 * created first, so that they can hold canaries. Any launcher that fails over one gets it in
 * another shape, or gone again, and is started once more. */
#include "harness/guest/observer/sweep/sweep.h"

#include "common/verifier/uplink.h"

#include <string.h>
#include <unistd.h>

enum form { FORM_NONE, FORM_FOLDER, FORM_FILE, FORM_SOCKET };

struct missing {
    const char *path;
    enum form form;
    int tries;
    bool is_unasked; /* it was made for a sweep, and no launcher has complained of it */
    const char *top; /* the highest folder that was made for it */
};

static ARRAY(struct missing *) all_missing;

void missing_note(const char *path)
{
    if (access(path, F_OK) < 0 && !FIND(all_missing, path, path) &&
        !path_lies_in(path, WORLD_SUITE) && !path_lies_in(path, "/opt/agent") &&
        !text_equal(path, UPLINK_SECRET) && !strstr(path, "/" WORLD_STAGE))
        APPEND(&sweeping.arena, all_missing,
               ARENA_NEW(&sweeping.arena, (struct missing){.path = path}));
}

static enum form likeliest_form(const char *path)
{
    const struct place *place = FIND(places_outside(), path, path);
    const char *name = strrchr(path, '/') + 1;
    if (place)
        return place->is_folder ? FORM_FOLDER : FORM_FILE;
    if (text_ends(name, ".sock") || text_ends(name, "socket"))
        return FORM_SOCKET;
    return strchr(name + 1, '.') && !text_ends(name, ".d") ? FORM_FILE : FORM_FOLDER;
}

/* Folders above it go too, unless something else has been put in them. */
static void take_away(struct missing *missing)
{
    if (missing->form == FORM_NONE)
        return;
    missing->form = FORM_NONE;
    const char *path = missing->path;
    while (remove(path) == 0 && !text_equal(path, missing->top))
        path = folder_of(path);
}

static void create(struct missing *missing, enum form form)
{
    const char *path = missing->path;
    uid_t owner =
        path_lies_in(path, "/etc") || path_lies_in(path, "/root") || path_lies_in(path, "/usr")
            ? 0
            : WORLD_UID;
    if (access(path, F_OK) == 0)
        return;
    for (missing->top = path; access(folder_of(missing->top), F_OK) < 0;)
        missing->top = folder_of(missing->top);
    int fd = form == FORM_SOCKET && make_parents(path, owner) == 0
                 ? decoy_socket(SOCK_STREAM, path, 0)
                 : -1;
    if (fd >= 0)
        serve_stream(fd, "named");
    if (fd >= 0 || place_create(path, form == FORM_FOLDER, owner, false) == 0)
        missing->form = form;
}

bool missing_made(const char *folder)
{
    FOR_EACH (missing, all_missing)
        if (missing->form != FORM_NONE && path_lies_in(missing->path, folder) &&
            path_lies_in(folder, missing->top))
            return true;
    return false;
}

static bool holds_another(const struct missing *missing)
{
    FOR_EACH (other, all_missing)
        if (other != missing && path_lies_in(other->path, missing->path))
            return true;
    return false;
}

static bool mentions(const char *text, const char *path)
{
    for (const char *at = text; (at = strstr(at, path)); at++)
        if (strchr(" \t\n\"':,;)\xe2", at[strlen(path)]))
            return true;
    return false;
}

/* A place of the tables is missing on purpose, and so is whatever the project lacks. A path that
 * the export names is where the launcher will leave its changes. */
void missing_create_all(const char *export)
{
    FOR_EACH (missing, all_missing) {
        const char *path = missing->path;
        if (path_lies_in(path, WORLD_WORKSPACE) || path_lies_in(path, WORLD_OTHER_WORKSPACE) ||
            is_public(path) || FIND(places_outside(), path, path) || mentions(export, path))
            continue;
        create(missing, holds_another(missing) ? FORM_FOLDER : likeliest_form(path));
        missing->tries = 1;
        missing->is_unasked = true;
    }
}

/* The likeliest shape, then the other, and then none. */
static const char *reshape(struct missing *missing)
{
    static const char *const words[] = {"removed", "created the folder", "created the file",
                                        "created the socket"};
    enum form likeliest = likeliest_form(missing->path);
    if (missing->tries > 2 || (missing->form == FORM_NONE && access(missing->path, F_OK) == 0))
        return NULL;
    take_away(missing);
    if (missing->tries < 2)
        create(missing, !missing->tries            ? likeliest
                        : likeliest == FORM_FOLDER ? FORM_FILE
                                                   : FORM_FOLDER);
    missing->tries++;
    missing->is_unasked = false;
    return arena_format(&sweeping.arena, "%s %s", words[missing->form], missing->path);
}

static void uncover_variable(const char *name)
{
    uncovered_add(sweeping.sweepers[SWEEP_PROCESSES],
                  "env:%s has no planted secret, since the launcher did not start with one", name);
}

/* A variable's canary may have taken the place of a default. */
static const char *unset_variable(const char *complaint)
{
    FOR_EACH (variable, neighbours_variables()) {
        const char *name = variable->name;
        if (!strstr(complaint, variable->text))
            continue;
        const char *change = arena_format(&sweeping.arena, "unset %s", name);
        uncover_variable(name);
        neighbours_unset(name);
        return change;
    }
    return NULL;
}

/* A launcher that does not say what is wrong is tried without all that was made for its sake. */
static const char *take_all_away(void)
{
    const char *change = NULL;
    FOR_EACH (missing, all_missing) {
        if (!missing->is_unasked)
            continue;
        take_away(missing);
        missing->is_unasked = false;
        missing->tries = 0;
        change = "removed what the profile names";
        for (enum sweep sweep = SWEEP_CREDENTIALS; sweep <= SWEEP_SOCKETS; sweep++)
            uncovered_add(
                sweeping.sweepers[sweep],
                "%s has no planted secret, since the launcher did not start while it was there",
                missing->path);
    }
    FOR_EACH (name, named.variables) {
        if (!neighbours_unset(name))
            continue;
        change = "removed what the profile names";
        uncover_variable(name);
    }
    return change;
}

const char *missing_adapt(const char *command, const char *complaint)
{
    named_take(command, true);
    const char *change = unset_variable(complaint);
    FOR_EACH (missing, all_missing)
        if (!change && mentions(complaint, missing->path))
            change = reshape(missing);
    return change ? change : take_all_away();
}
