/* Tells one build of sandsieve from another, which its version does not. */
#include "scan/reuse/basis.h"

#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"

#include <string.h>

enum { DEPTH_LIMIT = 20 };

static int add_digests(struct arena *arena, const char *path, const char *name, int depth,
                       struct texts *lines, struct error *err)
{
    if (depth < DEPTH_LIMIT && is_folder(path)) {
        json_auto_t *names = folder_names(path);
        EACH (inner, names)
            if (add_digests(arena, arena_format(arena, "%s/%s", path, text_of(inner)),
                            arena_format(arena, "%s/%s", name, text_of(inner)), depth + 1, lines,
                            err) < 0)
                return -1;
        return 0;
    }
    AUTO_FREE char *digest = sha256_file(path);
    if (!digest && !depth)
        return fail_errno(err, "cannot read %s", path);
    APPEND(arena, *lines, arena_format(arena, "%s %s", text_or(digest, "unreadable"), name));
    return 0;
}

const char *program_digest(struct arena *arena, const char *executable, const char *data,
                           struct error *err)
{
    AUTO_ARENA struct arena own = {0};
    struct texts lines = {0};
    if (add_digests(&own, executable, "program", 0, &lines, err) < 0 ||
        add_digests(&own, data, "data", 0, &lines, err) < 0)
        return NULL;
    const char *all = texts_join(&own, lines, "\n");
    return arena_adopt(arena, sha256_hex(all, strlen(all)));
}
