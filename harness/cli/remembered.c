/* The command that made a run. It is kept in the cache and not in the run's folder, which may come
 * from anyone and is trusted with no path of this machine. */
#include "harness/cli/verb.h"

#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "harness/image/cache.h"
#include "results/folder/folder.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *note_for(struct arena *arena, const char *folder, struct error *err)
{
    AUTO_CACHE struct cache cache = {0};
    AUTO_FREE char *digest = sha256_file(arena_format(arena, "%s/" PLAN_FILE, folder));
    if (cache_open(&cache, err) < 0 ||
        folder_make(arena_format(arena, "%s/" CACHE_COMMANDS, cache.root), 0700, err) < 0)
        return NULL;
    return arena_format(arena, "%s/" CACHE_COMMANDS "/%s", cache.root, text_or(digest, "none"));
}

/* The file has the current folder and then the words, each followed by a NUL. */
int remember_request(const char *folder, const struct request *request, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_BUFFER struct buffer bytes = {.limit = 4 * MIB};
    const char *here = text_or(arena_adopt(&arena, realpath(".", NULL)), "/");
    const char *path = note_for(&arena, folder, err);
    buffer_append(&bytes, here, strlen(here) + 1);
    FOR_EACH (word, request->words)
        buffer_append(&bytes, word, strlen(word) + 1);
    return path ? file_write(path, bytes.data, bytes.size, 0600, err) : -1;
}

struct request *recall_request(struct arena *arena, const char *folder, struct error *err)
{
    AUTO_BUFFER struct buffer bytes = {.limit = 4 * MIB};
    struct texts words = {0};
    const char *path = note_for(arena, folder, err);
    if (!path)
        return NULL;
    if (is_file(path) && file_read(path, &bytes, err) < 0)
        return NULL;
    for (size_t at = 0; at < bytes.size; at += strlen(bytes.data + at) + 1)
        APPEND(arena, words, arena_text(arena, bytes.data + at));
    bool scans = words.count > 1 && text_equal(words.items[1], scan_verb.name);
    if (words.count < 2 || !(scans || text_equal(words.items[1], run_verb.name)) ||
        chdir(words.items[0]) < 0) {
        fail_input(err,
                   "fix needs your files, and %s was not made from them by `scan` or `run` on this "
                   "machine; make it again here",
                   folder);
        return NULL;
    }
    const struct request *parsed = parse_options(
        arena, scans ? &scan_verb : &run_verb, (int)words.count - 1, (char **)words.items + 1, err);
    struct request *request = parsed ? arena_copy(arena, parsed, sizeof *parsed) : NULL;
    if (request) {
        request->scans = scans;
        request->scan.paths = request->operands;
    }
    return request;
}
