/* What a run tested. It is kept in the cache and not in the run's folder, which may come from
 * anyone and is trusted with no path of this machine. Paths need not be UTF-8, so a note is no
 * JSON: it has names and values in turn, each followed by a NUL. */
#include "harness/cli/subject.h"

#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/text.h"
#include "harness/cli/verb.h"
#include "harness/image/cache.h"
#include "results/folder/folder.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NOTE_LIMIT (4 * MIB)

struct note {
    const char *folder; /* the current one */
    struct run_subject subject;
};

struct part {
    const char *name;
    size_t offset;
    enum flag_kind kind;
};

/* clang-format off */
#define PART(member) \
    {#member, offsetof(struct note, member), \
     _Generic(((struct note *)0)->member, bool: FLAG_SWITCH, const char *: FLAG_TEXT, \
              struct texts: FLAG_LIST, long long: FLAG_NUMBER)}
/* clang-format on */

/* All that the options of a whole run can set, but for the values of --var. */
static const struct part parts[] = {
    PART(folder),
    PART(subject.scans),
    PART(subject.how.isolate),
    PART(subject.how.repeat),
    PART(subject.project.paths),
    PART(subject.project.workspace),
    PART(subject.project.service),
    PART(subject.project.editor),
    PART(subject.project.included),
    PART(subject.project.skipped),
    PART(subject.project.credentials),
    PART(subject.project.keeps_going),
    PART(subject.selection.profiles),
    PART(subject.selection.payloads),
    PART(subject.selection.proofs),
    PART(subject.selection.wrap),
    PART(subject.selection.inside),
    PART(subject.selection.name),
    PART(subject.selection.as_root),
    PART(subject.selection.work),
    PART(subject.selection.custom.configs),
    PART(subject.selection.custom.run_args),
    PART(subject.selection.custom.guest_packages),
    PART(subject.selection.custom.guest_files),
    PART(subject.selection.custom.allow_hosts),
    PART(subject.selection.custom.images),
    PART(subject.selection.custom.sandbox_versions),
};

static const char *note_for(struct arena *arena, const char *folder, struct error *err)
{
    AUTO_CACHE struct cache cache = {0};
    AUTO_FREE char *digest = sha256_file(arena_format(arena, "%s/" PLAN_FILE, folder));
    if (cache_open(&cache, err) < 0 ||
        folder_make(arena_format(arena, "%s/" CACHE_COMMANDS, cache.root), 0700, err) < 0)
        return NULL;
    return arena_format(arena, "%s/" CACHE_COMMANDS "/%s", cache.root, text_or(digest, "none"));
}

static void add_value(struct buffer *bytes, const struct part *part, const char *value)
{
    if (!value)
        return;
    buffer_append(bytes, part->name, strlen(part->name) + 1);
    buffer_append(bytes, value, strlen(value) + 1);
}

static void write_part(struct arena *arena, const struct note *note, const struct part *part,
                       struct buffer *bytes)
{
    const void *member = (const char *)note + part->offset;
    if (part->kind == FLAG_SWITCH && *(const bool *)member)
        add_value(bytes, part, "");
    if (part->kind == FLAG_TEXT)
        add_value(bytes, part, *(const char *const *)member);
    if (part->kind == FLAG_NUMBER)
        add_value(bytes, part, arena_format(arena, "%lld", *(const long long *)member));
    if (part->kind == FLAG_LIST)
        FOR_EACH (value, *(const struct texts *)member)
            add_value(bytes, part, value);
}

static void read_part(struct arena *arena, struct note *note, const struct part *part,
                      const char *value)
{
    void *member = (char *)note + part->offset;
    if (part->kind == FLAG_SWITCH)
        *(bool *)member = true;
    if (part->kind == FLAG_TEXT)
        *(const char **)member = value;
    if (part->kind == FLAG_NUMBER)
        *(long long *)member = strtoll(value, NULL, 10);
    if (part->kind == FLAG_LIST)
        APPEND(arena, *(struct texts *)member, value);
}

int subject_remember(const char *folder, const struct run_subject *subject, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_BUFFER struct buffer bytes = {.limit = NOTE_LIMIT};
    const struct note note = {text_or(arena_adopt(&arena, realpath(".", NULL)), "/"), *subject};
    const char *path = note_for(&arena, folder, err);
    for (size_t i = 0; i < COUNT(parts); i++)
        write_part(&arena, &note, &parts[i], &bytes);
    return path ? file_write(path, bytes.data, bytes.size, 0600, err) : -1;
}

struct run_subject *subject_recall(struct arena *arena, const char *folder, struct error *err)
{
    AUTO_BUFFER struct buffer bytes = {.limit = NOTE_LIMIT};
    struct note *note = arena_alloc(arena, sizeof *note);
    struct texts words = {0};
    const char *path = note_for(arena, folder, err);
    if (!path || (is_file(path) && file_read(path, &bytes, err) < 0))
        return NULL;
    for (size_t at = 0; at < bytes.size; at += strlen(bytes.data + at) + 1)
        APPEND(arena, words, arena_text(arena, bytes.data + at));
    for (size_t at = 0; at + 1 < words.count; at += 2)
        for (size_t i = 0; i < COUNT(parts); i++)
            if (text_equal(words.items[at], parts[i].name))
                read_part(arena, note, &parts[i], words.items[at + 1]);
    if (note->folder && chdir(note->folder) == 0)
        return &note->subject;
    fail_input(err,
               "fix needs your files, and %s was not made from them by `scan` or `run` on this "
               "machine; make it again here",
               folder);
    return NULL;
}
