#include "scan/reuse/counting.h"

#include "common/support/file.h"
#include "scan/reuse/words.h"
#include "scan/setups/setups.h"

#include <string.h>
#include <sys/stat.h>

#define IN_WORKSPACE "{workspace}/"

/* The observer reports paths as JSON, in which one that is not UTF-8 has another spelling. */
static bool can_be_reported(const char *path)
{
    const char *at = path;
    while (*at >= ' ' && *at <= '~')
        at++;
    AUTO_FREE char *printable = *at ? text_printable(path, strlen(path)) : NULL;
    return !printable || text_equal(printable, path);
}

/* The sweep's places in a workspace, each between slashes. They count at any depth, since it also
 * plants in a repository within the project. */
static struct texts planted_places(struct counting *counting)
{
    struct error unread;
    struct texts places = {0};
    AUTO_FREE char *path = text_format("%s/guest/tables/places.json", counting->scan->data);
    json_auto_t *table = json_read(path, MIB, &unread);
    EACH (place, get_member(table, "workspace"))
        APPEND(counting->arena, places, arena_format(counting->arena, "/%s", text_of(place)));
    if (!places.count)
        count_all(counting, "the table of places cannot be read");
    return places;
}

static bool is_planted(struct texts places, const char *name)
{
    FOR_EACH (place, places)
        if (text_ends(place, "/") ? strstr(name, place) != NULL : text_ends(name, place))
            return true;
    return false;
}

/* What counts wherever it is, and whatever the set-ups say. */
static void count_by_place(struct counting *counting)
{
    struct texts places = planted_places(counting);
    const char *base = counting->project->base;
    FOR_EACH (counted, counting->files) {
        const struct project_file *file = counted->file;
        const char *slash = strrchr(file->path, '/');
        bool is_inside = path_lies_in(file->path, base);
        const char *name = file->path + (is_inside ? strlen(base) : 0);
        if (!is_inside || !can_be_reported(name) || text_starts(slash, "/.git") ||
            is_build_file(file->path) || is_planted(places, name))
            count_file(counting, counted, COUNTS_BY_CONTENTS);
        if (!S_ISREG(file->mode) || slash == name || strstr(name, "/.") || !*counted->word)
            count_file(counting, counted, COUNTS_BY_NAME);
    }
}

static void count_payloads_objects(struct counting *counting, const struct plan *plan)
{
    FOR_EACH (payload, plan->payloads)
        FOR_EACH (object, payload->plant)
            if (text_starts(text_or(object->path, ""), IN_WORKSPACE))
                count_file(counting,
                           counted_at(counting, path_from(counting->arena, WORLD_WORKSPACE,
                                                          object->path + strlen(IN_WORKSPACE))),
                           COUNTS_BY_CONTENTS);
}

/* A look-up that failed cannot be seen, and is likeliest beside one that worked. */
static void count_names_in(struct counting *counting, struct texts folders)
{
    struct positions opened = {0};
    FOR_EACH (folder, folders)
        positions_add(counting->arena, &opened, folder, folder_at);
    FOR_EACH (counted, counting->files) {
        const char *path = counted->file->path;
        AUTO_FREE char *folder = must(strndup(path, (size_t)(strrchr(path, '/') - path)));
        if (positions_find(opened, folder) != NO_POSITION)
            count_file(counting, counted, COUNTS_BY_NAME);
    }
}

static void count_reads(struct counting *counting, const struct launch_reads *reads)
{
    struct arena *arena = counting->arena;
    struct texts folders = *texts_copy(arena, &reads->folders);
    if (!reads->is_whole)
        count_all(counting, "what the launch read is not wholly known");
    FOR_EACH (path, reads->paths) {
        if (strstr(path, "/.git/objects/") || text_ends(path, "/.git/index"))
            count_all(counting, "the launch read files through git");
        count_file(counting, counted_at(counting, path), COUNTS_BY_CONTENTS);
        APPEND(arena, folders, path_parent(arena, path));
    }
    FOR_EACH (counted, counting->files)
        if (positions_find(reads->names, strrchr(counted->file->path, '/')) != NO_POSITION)
            count_file(counting, counted, COUNTS_BY_CONTENTS);
    FOR_EACH (setup, counting->scan->setups)
        APPEND(arena, folders, setup->folder);
    count_names_in(counting, folders);
}

static bool is_first_mention(struct counting *counting, const char *word)
{
    if (positions_find(counting->mentioned, word) != NO_POSITION)
        return false;
    positions_add(counting->arena, &counting->mentioned, arena_text(counting->arena, word), 0);
    return true;
}

/* In conf/$NAME, any name in a folder called conf may be meant. */
static void count_open_ended(struct counting *counting, const char *word)
{
    AUTO_FREE char *folder = must(strndup(word, strlen(word) - 1));
    const char *name = last_word_of(folder);
    struct namesakes same = namesakes_of(counting, name);
    if (same.files.count && is_first_mention(counting, word + (name - folder)))
        FOR_EACH (counted, same.files)
            count_folder(counting, counted->file->path, COUNTS_BY_NAME);
}

static void count_mentioned(struct counting *counting, const char *text, bool may_run)
{
    struct words words = words_of(text);
    while (words_next(&words)) {
        const char *name = last_word_of(words.word);
        struct namesakes same = namesakes_of(counting, name);
        if (may_run && text_ends(words.word, "/"))
            count_open_ended(counting, words.word);
        if (!(same.files.count || same.stems.count) || !is_first_mention(counting, name))
            continue;
        FOR_EACH (counted, same.files)
            count_file(counting, counted, COUNTS_BY_NAME);
        FOR_EACH (counted, same.stems)
            count_file(counting, counted, COUNTS_BY_NAME);
    }
}

static void search(struct counting *counting, const struct counted_file *counted, bool was_read)
{
    AUTO_BUFFER struct buffer bytes = {0};
    const char *path = counted->file->path;
    if (!counted_text(counting, counted, &bytes) ||
        is_shipped_script(counting, path, buffer_text(&bytes)))
        return;
    bool may_run = !is_prose(path) && (was_read || !is_build_file(path));
    if (may_run && text_asks_git(buffer_text(&bytes)))
        count_all(counting, arena_format(counting->arena, "%s takes files from git",
                                         project_name(counting->project, path)));
    /* The observer leaves out what such a script reads, as if it were the shipped one. */
    if (text_ends(path, "/" COPY_SCRIPT))
        count_all(counting, arena_format(counting->arena, "%s is not the shipped script",
                                         project_name(counting->project, path)));
    count_mentioned(counting, buffer_text(&bytes), may_run);
}

const struct counting *count_files(struct arena *arena, const struct scan *scan,
                                   const struct plan *plan, const struct launch_reads *reads)
{
    struct counting *counting = counting_new(arena, scan);
    count_reads(counting, reads);
    count_by_place(counting);
    count_payloads_objects(counting, plan);
    count_named(counting);
    FOR_EACH (counted, counting->files)
        if (counted->weight == COUNTS_BY_CONTENTS && !counting->why_all)
            search(counting, counted,
                   is_build_file(counted->file->path) &&
                       texts_have(reads->paths, counted->file->path));
    FOR_EACH (counted, counting->files)
        if (counting->why_all)
            counted->weight = COUNTS_BY_CONTENTS;
    return counting;
}
