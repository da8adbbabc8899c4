/* The part of a user's project that may enter the verifier. The project may be hostile and may hold
 * secrets, so nothing in it is run, and no link is followed on this machine. Paths are the
 * verifier's own, such as /home/dev/project/src, unless they say otherwise. */
#pragma once

#include "common/support/positions.h"
#include "common/trees/tree.h"

#include <sys/types.h>
#include <time.h>

struct project_file {
    const char *path;
    const char *source; /* on this machine */
    const char *text;   /* a link's target, or contents in place of the source's; may be null */
    mode_t mode;
    struct timespec changed; /* the source's ctime when it was listed */
};

struct project_copy {
    struct arena *arena;
    const char *root;   /* on this machine */
    const char *folder; /* from the top of its repository; empty, or ends with a slash */
    const char *base;   /* where the verifier has it: the workspace, or that folder within it */
    bool is_in_repository;
    ARRAY(struct project_file *) files;
    struct positions positions; /* of those */
    struct texts skipped;       /* files and folders that stay behind */
    struct texts ignored;       /* those of them that git ignores */
    struct texts untracked;     /* those that it neither ignores nor tracks */
    struct texts included;      /* on this machine; copied even if git ignores them */
    struct texts notes;
};

/* listing.c. `included` are paths of this machine. Null with an input error. */
struct project_copy *project_open(struct arena *arena, const char *root, struct texts included,
                                  struct error *err);
/* The top of the repository that a folder of this machine lies in, or null. */
const char *repository_top(struct arena *arena, const char *real);
/* The commit that is checked out there. Empty if there is none. */
const char *repository_commit(struct arena *arena, const char *real);
/* Where it lies in that, as for a project's `folder`. */
const char *folder_in_repository(struct arena *arena, const char *real);

/* excludes.c. Has libgit2 use the same core.excludesFile as git, whose settings have more forms. */
struct git_repository;
int excludes_settle(struct arena *arena, struct git_repository *repository);

/* project.c */
/* `written` from the folder `base`, without "." and "..". */
const char *path_from(struct arena *arena, const char *base, const char *written);
const char *path_parent(struct arena *arena, const char *path);
/* The way from the folder `base` to `path`. */
const char *path_between(struct arena *arena, const char *base, const char *path);
const char *shell_word(struct arena *arena, const char *text);
/* The same for a file's name, which is then never taken for a flag. */
const char *path_word(struct arena *arena, const char *name);
/* For a file that is named from some folder, another in its own folder. */
const char *name_beside(struct arena *arena, const char *name, const char *other);
/* As results name it: from the project's folder. */
const char *project_name(const struct project_copy *project, const char *path);

/* The place on this machine that a path stands for. */
const char *project_source(const struct project_copy *project, const char *path);
/* A copy in which the project lies in this folder of the workspace. */
struct project_copy *project_moved(const struct project_copy *project, const char *folder);

void project_add(struct project_copy *project, struct project_file *file);
/* The path with every link of the project on its way followed; null if they go round. */
const char *project_resolve(const struct project_copy *project, const char *path);
/* The regular file there, after any links within the project; or null. */
const struct project_file *project_file(const struct project_copy *project, const char *path);
/* Both return null with an input error. */
const struct buffer *project_read(const struct project_copy *project, const char *path,
                                  struct error *err);
const struct tree *project_tree(const struct project_copy *project, const char *path,
                                enum syntax syntax, struct error *err);
/* Appends a regular file's bytes. Beyond the buffer's limit that is an error, which leaves the
 * first of them. */
int project_contents(const struct project_file *file, struct buffer *out, struct error *err);
/* Of a regular file or a link's target. Null if it cannot be read, or has changed since it was
 * listed. The caller frees it. */
char *project_digest(const struct project_file *file);
/* Adds or replaces a file, in the copy alone. */
void project_put(struct project_copy *project, const char *path, const char *text);
/* The same, with the mode that a patch would leave it with. */
void project_change(struct project_copy *project, const char *path, const char *text);

/* ignored.c. Adds the list of what git ignores to the copy, once that is where it will stay. */
void project_list_ignored(struct project_copy *project);

/* archive.c. The same project gives the same bytes. */
int project_pack(const struct project_copy *project, const char *path, struct error *err);

struct image_facts {
    struct texts names;
    struct texts settings; /* its variables and labels, as NAME=VALUE */
    const char *metadata;  /* its label devcontainer.metadata */
    const char *architecture;
    bool ends_with_label; /* the last step of its build set that label */
};
/* Reads an archive of one image, from `docker save`. */
int image_inspect(struct arena *arena, const char *path, struct image_facts *facts,
                  struct error *err);
