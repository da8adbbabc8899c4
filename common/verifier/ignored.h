/* What git ignores in a project is seen by no review. Of that, some holds secrets, and some can be
 * run or imported. The host asks these rules about a user's project, and the observer about the
 * workspace. They look at names and modes, and never at contents. */
#pragma once

#include "common/support/array.h"

/* Where a user's project brings its list. Without one, the workspace has that of the tables. */
#define IGNORED_LIST "/etc/scan/what-git-ignores"

/* Paths are from the top of the workspace. */
struct ignored {
    struct texts code;      /* a folder's ends with a slash */
    struct texts secrets;   /* files */
    struct texts untracked; /* those of the secrets that git neither ignores nor tracks */
    bool has_token;         /* in the repository's settings */
};
extern const struct format ignored_format;

enum { IGNORED_LIMIT = 200 };

bool ignored_names_secret(const char *name);
/* Adds what there is at `source`, under the name `path`. Each list stops at the limit. */
void ignored_take(struct arena *arena, struct ignored *ignored, const char *source,
                  const char *path);
/* Whether the text of a repository's settings has a password in a URL or a header. */
bool ignored_has_token(const char *settings);
