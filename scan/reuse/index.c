/* Finds a project's files by path, by folder and by name, and marks those that count. */
#include "scan/reuse/counting.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "scan/reuse/words.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define TEXT_LIMIT (16 * MIB)
enum { LINK_LIMIT = 40 };

typedef const char *key_of(const struct counted_file *counted);

static const char *path_of(const struct counted_file *counted)
{
    return counted->file->path;
}

static const char *word_of(const struct counted_file *counted)
{
    return counted->word;
}

static int by_key(const void *a, const void *b, void *context)
{
    key_of *const *key = context;
    return strcmp((*key)(*(struct counted_file *const *)a),
                  (*key)(*(struct counted_file *const *)b));
}

static struct counted_files sorted(struct arena *arena, struct counted_file *all, size_t count,
                                   key_of *key)
{
    struct counted_files files = {arena_alloc(arena, count * sizeof(struct counted_file *)), count};
    for (size_t at = 0; at < count; at++)
        files.items[at] = &all[at];
    qsort_r(files.items, count, sizeof(struct counted_file *), by_key, &key);
    return files;
}

struct counting *counting_new(struct arena *arena, const struct scan *scan)
{
    size_t count = scan->project->files.count;
    struct counted_file *all = arena_alloc(arena, count * sizeof *all);
    FOR_EACH (file, scan->project->files)
        all[file_at] = (struct counted_file){.file = file, .word = last_word_of(file->path)};
    struct counting counting = {.arena = arena,
                                .scan = scan,
                                .project = scan->project,
                                .files = sorted(arena, all, count, path_of),
                                .by_word = sorted(arena, all, count, word_of)};
    return ARENA_NEW(arena, counting);
}

/* The position of the first file whose key does not come before `start` and then `next`. */
static size_t first_from(struct counted_files files, key_of *key, const char *start, char next)
{
    size_t low = 0, length = strlen(start);
    for (size_t high = files.count; low < high;) {
        size_t middle = (low + high) / 2;
        const char *text = key(files.items[middle]);
        int order = strncmp(text, start, length);
        if (order ? order < 0 : (unsigned char)text[length] < (unsigned char)next)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Those whose keys have `next` after `start`. With a NUL, they are `start` itself. */
static struct counted_files starting(struct counted_files files, key_of *key, const char *start,
                                     char next)
{
    size_t first = first_from(files, key, start, next);
    return (struct counted_files){files.items + first,
                                  first_from(files, key, start, (char)(next + 1)) - first};
}

struct counted_file *counted_at(const struct counting *counting, const char *path)
{
    struct counted_files found = starting(counting->files, path_of, path, '\0');
    return FIRST(found);
}

struct counted_files counted_beneath(const struct counting *counting, const char *folder)
{
    return starting(counting->files, path_of, folder, '/');
}

struct namesakes namesakes_of(const struct counting *counting, const char *word)
{
    return (struct namesakes){starting(counting->by_word, word_of, word, '\0'),
                              *word ? starting(counting->by_word, word_of, word, '.')
                                    : (struct counted_files){0}};
}

void count_file(struct counting *counting, struct counted_file *counted, enum weight weight)
{
    if (!counted || counted->weight >= weight)
        return;
    counted->weight = weight;
    const char *target = S_ISLNK(counted->file->mode) && weight == COUNTS_BY_CONTENTS
                             ? project_resolve(counting->project, counted->file->path)
                             : NULL;
    if (!target)
        return;
    if (++counting->links > LINK_LIMIT) {
        count_all(counting, "links lead on to too many others");
    } else {
        count_file(counting, counted_at(counting, target), weight);
        count_folder(counting, target, weight);
    }
    counting->links--;
}

/* A folder that is the project, or holds it, is only ever copied or mounted. */
void count_folder(struct counting *counting, const char *folder, enum weight weight)
{
    if (path_lies_in(counting->project->base, folder))
        return;
    struct counted_files beneath = counted_beneath(counting, folder);
    FOR_EACH (counted, beneath)
        count_file(counting, counted, weight);
}

void count_all(struct counting *counting, const char *why)
{
    counting->why_all = text_or(counting->why_all, why);
}

bool counted_text(struct counting *counting, const struct counted_file *counted,
                  struct buffer *text)
{
    const struct project_file *file = counted->file;
    struct error unread;
    text->limit = TEXT_LIMIT;
    if (!S_ISREG(file->mode))
        return false;
    bool is_whole = project_contents(file, text, &unread) == 0;
    if (memchr(buffer_text(text), '\0', text->size))
        return false;
    if (!is_whole)
        count_all(counting, arena_format(counting->arena, "%s cannot be read to its end",
                                         project_name(counting->project, file->path)));
    return is_whole;
}
