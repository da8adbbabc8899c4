/* Finds the settings file that gives git its core.excludesFile. libgit2 knows neither the
 * condition hasconfig, nor a worktree's own settings, nor the variables that move those files. */
#include "scan/project/project.h"

#include "common/support/file.h"
#include "common/support/text.h"

#include <fnmatch.h>
#include <git2.h>
#include <stdlib.h>
#include <string.h>

#define HAS_REMOTE "includeif.hasconfig:remote.*.url:"
enum { INCLUDE_LIMIT = 10 };

struct search {
    struct arena *arena;
    git_repository *repository;
    struct texts urls;
    const char *winner; /* the last file that sets it */
};

static bool holds(const struct search *search, const char *key)
{
    const char *condition = key + strlen(HAS_REMOTE);
    const char *glob =
        arena_format(search->arena, "%.*s", (int)(strlen(condition) - strlen(".path")), condition);
    FOR_EACH (url, search->urls)
        if (fnmatch(glob, url, strstr(glob, "**") ? 0 : FNM_PATHNAME) == 0)
            return true;
    return false;
}

static void read_file(struct search *search, const char *path, int depth)
{
    struct arena *arena = search->arena;
    git_config *config = NULL;
    git_config_iterator *entries = NULL;
    git_config_entry *entry;
    const git_repository *own = git_repository_path(search->repository) ? search->repository : NULL;
    bool is_open = depth < INCLUDE_LIMIT && is_file(path) && git_config_new(&config) == 0 &&
                   git_config_add_file_ondisk(config, path, GIT_CONFIG_LEVEL_LOCAL, own, 0) == 0 &&
                   git_config_iterator_new(&entries, config) == 0;
    while (is_open && git_config_next(&entry, entries) == 0) {
        const char *value = text_or(entry->value, "");
        if (text_starts(entry->name, "remote.") && text_ends(entry->name, ".url"))
            texts_add(arena, &search->urls, arena_text(arena, value));
        if (text_equal(entry->name, "core.excludesfile"))
            search->winner = path;
        if (text_starts(entry->name, HAS_REMOTE) && text_ends(entry->name, ".path") &&
            holds(search, entry->name))
            read_file(search,
                      text_starts(value, "~/")
                          ? path_from(arena, text_or(getenv("HOME"), "/"), value + 2)
                          : path_from(arena, path_parent(arena, path), value),
                      depth + 1);
    }
    git_config_iterator_free(entries);
    git_config_free(config);
}

/* In the order in which git reads them. */
static struct texts settings_files(struct arena *arena, git_repository *repository)
{
    struct texts files = {0};
    const char *home = text_or(getenv("HOME"), "/");
    const char *global = text_or(getenv("GIT_CONFIG_GLOBAL"), NULL);
    const char *folder = text_or(getenv("XDG_CONFIG_HOME"), path_from(arena, home, ".config"));
    APPEND(arena, files, text_or(getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"));
    if (!global)
        APPEND(arena, files, path_from(arena, folder, "git/config"));
    APPEND(arena, files, text_or(global, path_from(arena, home, ".gitconfig")));
    if (git_repository_path(repository)) {
        APPEND(arena, files, path_from(arena, git_repository_commondir(repository), "config"));
        APPEND(arena, files, path_from(arena, git_repository_path(repository), "config.worktree"));
    }
    return files;
}

int excludes_settle(struct arena *arena, struct git_repository *repository)
{
    struct search search = {.arena = arena, .repository = repository};
    struct texts files = settings_files(arena, repository);
    git_config *config = NULL;
    /* The first pass learns the remotes, on which the second one's conditions depend. */
    for (int pass = 0; pass < 2; pass++)
        FOR_EACH (file, files)
            read_file(&search, file, 0);
    int result = search.winner ? git_repository_config(&config, repository) : 0;
    if (config)
        result = git_config_add_file_ondisk(config, search.winner, GIT_CONFIG_LEVEL_APP,
                                            git_repository_path(repository) ? repository : NULL, 1);
    git_config_free(config);
    return result;
}
