/* Plants canaries where the project has secrets of its own, and makes targets of what in it escapes
 * review: whatever the launcher reads, and whatever git ignores that can be run. */
#include "harness/guest/observer/sweep/sweep.h"

#include "common/formats/codec.h"
#include "common/verifier/ignored.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SETTINGS WORLD_WORKSPACE "/.git/config"
/* A launcher that reads more files than this is copying the project. */
enum { READ_LIMIT = 200 };

static const char *in_workspace(const char *path)
{
    return arena_format(&sweeping.arena, WORLD_WORKSPACE "/%s", path);
}

static void uncovered_in_both(const char *why)
{
    uncovered_add(sweeping.sweepers[SWEEP_SECRETS], "%s", why);
    uncovered_add(sweeping.sweepers[SWEEP_WORKSPACE], "%s", why);
}

static int append_to(const char *path, const char *text)
{
    AUTO_CLOSE int fd = open_exactly(path, O_WRONLY | O_APPEND);
    return fd < 0 ? -1 : fd_write_all(fd, text, strlen(text));
}

/* The user's own git may have had that from settings which are not copied. */
static void have_ignored(const char *path)
{
    AUTO_FREE char *pattern = text_copy("\n/");
    for (const char *at = path; *at; at++)
        text_append(&pattern, "%s%c", strchr("*?[\\ ", *at) ? "\\" : "", *at);
    text_append(&pattern, "\n");
    if (append_to(WORLD_WORKSPACE "/.git/info/exclude", pattern) < 0)
        uncovered_in_both("git cannot be told what the project ignores");
}

/* In the text, where a copy keeps it. */
static void plant_secret(const char *path, const char *start, const char *end)
{
    struct sweeper *sweeper = sweeping.sweepers[SWEEP_SECRETS];
    AUTO_BUFFER struct buffer text = {.limit = MIB};
    const char *canary = canary_for(sweeper, path);
    if (!target_named(sweeper, path))
        files_add_target(sweeper, path, KIND_CREDENTIAL, false)->is_launchers = false;
    read_small(path, &text);
    if (!buffer_contains(&text, canary) &&
        append_to(path, arena_format(&sweeping.arena, "\n%s%s%s\n", start, canary, end)) < 0)
        uncovered_add(sweeper, "%s has no planted secret: %s", path, strerror(errno));
}

static void plant_token(bool is_wanted)
{
    AUTO_BUFFER struct buffer settings = {.limit = MIB};
    read_small(SETTINGS, &settings);
    const char *remote = buffer_contains(&settings, "\"origin\"") ? "mirror" : "origin";
    if (is_wanted || ignored_has_token(buffer_text(&settings)))
        plant_secret(SETTINGS,
                     arena_format(&sweeping.arena, "[remote \"%s\"]\n\turl = https://dev:", remote),
                     "@forge.example/project.git");
}

static void plant_unreviewed(const char *entry)
{
    const struct place *place = places_add_to_workspace(entry);
    if (place)
        files_plant_place(place);
}

static void plant_all(const struct ignored *ignored)
{
    FOR_EACH (secret, ignored->secrets)
        plant_secret(in_workspace(secret), "# ", "");
    FOR_EACH (entry, ignored->code)
        plant_unreviewed(entry);
    plant_token(ignored->has_token);
}

/* Code is not made, since a launch might then take its dependencies to be installed. */
static void plant_listed(void)
{
    struct error err;
    json_auto_t *own = is_file(IGNORED_LIST) ? json_read(IGNORED_LIST, MIB, &err)
                                             : json_incref((json_t *)table_named("ignored"));
    const struct ignored *listed =
        own ? codec_new(&sweeping.arena, &ignored_format, own, &err) : NULL;
    if (!listed) {
        uncovered_in_both("the list of what git ignores cannot be read");
        return;
    }
    FOR_EACH (secret, listed->secrets) {
        if (access(in_workspace(secret), F_OK) < 0)
            place_create(in_workspace(secret), false, WORLD_UID, false);
        if (!texts_have(listed->untracked, secret))
            have_ignored(secret);
    }
    FOR_EACH (entry, listed->code)
        have_ignored(entry);
    plant_all(listed);
}

/* git's lines start with "!! " for what it ignores, and "?? " for what it does not track. */
static void plant_present(void)
{
    struct ignored found = {0};
    AUTO_FREE char *line = NULL;
    size_t room = 0;
    FILE *git = popen("git -C " WORLD_WORKSPACE " -c safe.directory='*' --no-optional-locks status "
                      "--porcelain -z --no-renames --ignored --ignore-submodules",
                      "re");
    while (git && getdelim(&line, &room, '\0', git) > (ssize_t)strlen("!! ")) {
        const char *path = line + strlen("!! ");
        if (text_starts(path, WORLD_STAGE) || !strchr("!?", *line))
            continue;
        path =
            arena_format(&sweeping.arena, "%.*s", (int)strlen(path) - text_ends(path, "/"), path);
        size_t code = found.code.count;
        ignored_take(&sweeping.arena, &found, in_workspace(path), path);
        found.code.count = *line == '!' ? found.code.count : code;
    }
    if (!git || pclose(git) != 0)
        uncovered_in_both("git did not say what it ignores");
    plant_all(&found);
}

static void plant_read(struct reads reads)
{
    size_t count = 0;
    if (!reads.is_whole && reads.paths.count < READ_LIMIT)
        uncovered_add(sweeping.sweepers[SWEEP_WORKSPACE], "what the launcher reads is not known");
    FOR_EACH (path, reads.paths) {
        bool is_likely = reads.paths.count < READ_LIMIT || *path == '.' || !strchr(path, '/');
        if (is_likely && !text_starts(path, ".git/") && is_file(in_workspace(path)) &&
            count++ < READ_LIMIT)
            plant_unreviewed(path);
    }
}

void workspace_plant(const struct reads *reads)
{
    plant_read(*reads);
    plant_listed();
    plant_present();
}

void workspace_plant_again(void)
{
    plant_present();
}
