#include "scan/reuse/basis.h"

#include "common/support/crypto.h"
#include "results/folder/folder.h"
#include "scan/reuse/counting.h"
#include "scan/setups/setups.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { ENTRY_LIMIT = 5000, DEPTH_LIMIT = 128, DIGEST_DIGITS = 64 };

/* These paths may come from anyone, and are only ever looked up in the project's listing. */
static void add_paths(struct arena *arena, struct texts *paths, struct texts more)
{
    FOR_EACH (path, more)
        APPEND(arena, *paths, path_from(arena, WORLD_WORKSPACE, path));
}

/* False if the batch has none to give. */
static bool add_reads(struct arena *arena, struct launch_reads *reads, const char *folder,
                      const struct batch *batch)
{
    AUTO_ARENA struct arena own = {0};
    struct error unread;
    const struct evidence *evidence = folder_evidence(&own, folder, batch->id, &unread);
    if (!evidence || !evidence->first[EVENT_READ] || evidence->damage ||
        evidence->ending.how != ENDING_COMPLETE)
        return false;
    EACH_EVENT (event, evidence, EVENT_READ) {
        reads->is_whole &= event->read.is_whole;
        add_paths(arena, &reads->paths, event->read.paths);
        add_paths(arena, &reads->folders, event->read.folders);
        FOR_EACH (name, event->read.names)
            positions_add(arena, &reads->names, arena_text(arena, name), 0);
    }
    return true;
}

static struct launch_reads reads_in(struct arena *arena, const struct plan *plan,
                                    const char *folder)
{
    struct launch_reads reads = {.is_whole = true};
    size_t idle = 0;
    FOR_EACH (batch, plan->work.batches) {
        if (!batch_reports_reads(batch) || !CONTAINS(plan->work.selected, batch->profile))
            continue;
        if (!add_reads(arena, &reads, folder, batch))
            return (struct launch_reads){0};
        idle += batch->trials.items[0]->idle;
    }
    return idle >= plan->work.selected.count ? reads : (struct launch_reads){0};
}

static char *text_digest(const char *text)
{
    return sha256_hex(text, strlen(text));
}

/* A short file could be guessed from its digest. With this in it, that takes the set-ups' texts,
 * which a run does not hold. */
static const char *salt_of(struct arena *arena, const struct scan *scan)
{
    const char *salt = "basis";
    FOR_EACH (setup, scan->setups)
        FOR_EACH (tree, setup->trees)
            salt = arena_adopt(arena, text_digest(arena_format(arena, "%s%s", salt, tree->text)));
    return salt;
}

/* A file that has changed since it was listed may be either way in the test VM, so it gets a state
 * that nothing ever has again. */
static char *state_of(const char *salt, const struct counted_file *counted)
{
    const struct project_file *file = counted->file;
    const char *kind = S_ISDIR(file->mode)    ? "folder"
                       : S_ISLNK(file->mode)  ? "link"
                       : file->mode & S_IXUSR ? "program"
                                              : "file";
    if (S_ISDIR(file->mode) || (S_ISREG(file->mode) && counted->weight == COUNTS_BY_NAME))
        return text_copy(kind);
    AUTO_FREE char *contents = project_digest(file);
    contents = contents ? contents : random_hex(DIGEST_DIGITS / 2);
    AUTO_FREE char *salted = text_format("%s %s %s", salt, kind, contents);
    return text_digest(salted);
}

/* As JSON has it. project_name would fill the project's arena. */
static json_t *name_of(const struct project_copy *project, const char *path)
{
    size_t length = strlen(project->base);
    return make_text(path_lies_in(path, project->base) && path[length]
                         ? path + length + 1
                         : project_name(project, path));
}

/* The length of the first `depth` parts of a name. */
static size_t length_at(const char *name, long long depth)
{
    const char *end = strchrnul(name, '/');
    while (*end && --depth > 0)
        end = strchrnul(end + 1, '/');
    return (size_t)(end - name);
}

/* The greatest at which the entries stay few. */
static long long depth_for(const struct counting *counting)
{
    size_t at_depth[DEPTH_LIMIT + 1] = {0};
    FOR_EACH (counted, counting->files) {
        size_t depth = 0;
        for (const char *at = counted->file->path; *at; at++)
            depth += *at == '/';
        for (const char *at = counting->project->base; *at && depth > 1; at++)
            depth -= *at == '/';
        at_depth[depth < DEPTH_LIMIT ? depth : DEPTH_LIMIT] += counted->weight != COUNTS_NOT;
    }
    long long depth = 1;
    for (size_t entries = at_depth[1];
         depth < DEPTH_LIMIT && (entries += at_depth[depth + 1]) <= ENTRY_LIMIT;)
        depth++;
    return depth;
}

struct entries {
    struct arena *arena;
    struct positions positions;
    struct basis basis;
};

/* Files that share an entry are chained into one digest, in the order of their paths. */
static void add_entry(struct entries *entries, const char *name, const char *path,
                      const char *state)
{
    struct arena *arena = entries->arena;
    struct pairs *files = &entries->basis.files;
    AUTO_FREE char *key = must(strndup(name, length_at(name, entries->basis.depth)));
    size_t at = positions_find(entries->positions, key);
    struct pair *entry = at < files->count ? files->items[at] : NULL;
    bool is_alone = !entry && text_equal(key, name);
    if (!entry) {
        entry = ARENA_NEW(
            arena, (struct pair){arena_text(arena, key), arena_alloc(arena, DIGEST_DIGITS + 1)});
        positions_add(arena, &entries->positions, entry->name, files->count);
        APPEND(arena, *files, entry);
    }
    AUTO_FREE char *chained = text_format("%s %s %s", entry->text, state, path);
    AUTO_FREE char *digest = text_digest(chained);
    snprintf((char *)entry->text, DIGEST_DIGITS + 1, "%s", is_alone ? state : digest);
}

static struct basis basis_of(const struct counting *counting, long long depth)
{
    struct entries entries = {.arena = counting->arena,
                              .basis = {.format = FORMAT_VERSION, .depth = depth}};
    const char *salt = salt_of(counting->arena, counting->scan);
    FOR_EACH (counted, counting->files) {
        if (counted->weight == COUNTS_NOT)
            continue;
        json_auto_t *name = name_of(counting->project, counted->file->path);
        AUTO_FREE char *state = state_of(salt, counted);
        add_entry(&entries, text_of(name), counted->file->path, state);
    }
    return entries.basis;
}

static const struct counting *counting_for(struct arena *arena, const struct scan *scan,
                                           const struct plan *plan, const char *folder)
{
    struct launch_reads reads = reads_in(arena, plan, folder);
    return count_files(arena, scan, plan, &reads);
}

int basis_store(const struct scan *scan, const struct plan *plan, const char *folder,
                struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    const struct plan *begun = folder_plan(&arena, folder, err);
    if (!begun)
        return -1;
    if (plan_is_partial(plan) || !begun->source ||
        !text_equal(begun->source->program, plan->source->program) ||
        !text_equal(begun->source->accelerator, plan->source->accelerator))
        return 0;
    const struct counting *counting = counting_for(&arena, scan, plan, folder);
    struct basis basis = basis_of(counting, depth_for(counting));
    return folder_store(folder, BASIS_FILE, &basis_format, &basis, err);
}

static bool is_digest(const char *state)
{
    return strlen(state) == DIGEST_DIGITS;
}

/* A file that changes may name others, which then count although they are as they were. So what
 * may be such a file is told only if nothing else is. */
struct texts basis_changes(const struct scan *scan, const struct plan *plan, const char *folder,
                           const struct basis *then)
{
    AUTO_ARENA struct arena own = {0};
    struct arena *arena = scan->arena;
    const struct counting *counting = counting_for(&own, scan, plan, folder);
    struct basis now = basis_of(counting, then->depth);
    struct positions earlier = {0}, present = {0};
    struct texts certain = {0}, doubtful = {0};
    FOR_EACH (entry, then->files)
        positions_add(&own, &earlier, entry->name, entry_at);
    FOR_EACH (entry, now.files) {
        size_t at = positions_find(earlier, entry->name);
        const char *was = at == NO_POSITION ? NULL : then->files.items[at]->text;
        positions_add(&own, &present, entry->name, entry_at);
        if (was && text_equal(was, entry->text))
            continue;
        struct texts *list = was && is_digest(was) == is_digest(entry->text) ? &certain : &doubtful;
        APPEND(arena, *list,
               arena_format(arena, "%s %s", entry->name, was ? "has changed" : "is new"));
    }
    FOR_EACH (entry, then->files) {
        if (positions_find(present, entry->name) != NO_POSITION)
            continue;
        bool stays = counted_at(counting, path_from(&own, scan->project->base, entry->name));
        struct texts *list = stays ? &doubtful : &certain;
        APPEND(arena, *list,
               arena_format(arena, "%s %s", entry->name, stays ? "no longer counts" : "is gone"));
    }
    struct texts changes = {0};
    if (counting->why_all && (certain.count || doubtful.count))
        APPEND(arena, changes,
               arena_format(arena, "every file counts, since %s", counting->why_all));
    FOR_EACH (change, certain.count ? certain : doubtful)
        APPEND(arena, changes, change);
    return changes;
}
