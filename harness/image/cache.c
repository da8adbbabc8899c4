#include "harness/image/cache.h"

#include "common/formats/schema.h"
#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/progress.h"
#include "common/support/text.h"
#include "harness/image/integrity.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { DAY_S = 24 * 3600, UNUSED_LIMIT_S = 30 * DAY_S };
#define DEFAULT_SIZE "20G"

static int take_lock(const char *folder, const char *name, int how, struct error *err)
{
    AUTO_FREE char *path = text_format("%s/%s.lock", folder, name);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0 && flock(fd, how) == 0)
        return fd;
    close_fd(&fd);
    return fail_errno(err, "cannot lock %s", path);
}

/* Each entry has one byte of use.lock, which is held shared for as long as a run may need it. */
static int lock_use(int fd, const char *name, short type)
{
    AUTO_FREE char *digest = sha256_hex(name, strlen(name));
    digest[12] = '\0';
    struct flock range = {.l_type = type, .l_start = strtoll(digest, NULL, 16), .l_len = 1};
    return fcntl(fd, type == F_RDLCK ? F_OFD_SETLKW : F_OFD_SETLK, &range);
}

static int read_limit(long long *limit, struct error *err)
{
    const char *size = text_or(getenv("SANDSIEVE_CACHE_SIZE"), DEFAULT_SIZE);
    char *unit = NULL;
    if (!pattern_matches("^[0-9]{1,6}([.][0-9]+)? ?[MGmg](i?B)?$", size))
        return fail_input(err, "SANDSIEVE_CACHE_SIZE takes a size such as 8G or 500M, not \"%s\"",
                          size);
    double number = strtod(size, &unit);
    *limit = (long long)(number * (double)(strpbrk(unit, "Gg") ? 1024 * MIB : MIB));
    return 0;
}

int cache_open(struct cache *cache, struct error *err)
{
    const char *xdg = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (!(xdg && *xdg == '/') && !(home && *home == '/'))
        return fail_input(err, "set HOME or XDG_CACHE_HOME to say where images are kept");
    if (read_limit(&cache->limit, err) < 0)
        return -1;
    cache->root = xdg && *xdg == '/' ? text_format("%s/sandsieve", xdg)
                                     : text_format("%s/.cache/sandsieve", home);
    cache->store = text_format("%s/store", cache->root);
    cache->store_fd = cache->lock = -1;
    if (folder_make(cache->store, 0700, err) < 0)
        return -1;
    cache->store_fd = open(cache->store, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (cache->store_fd < 0 || chmod(cache->root, 0700) < 0 || fchmod(cache->store_fd, 0755) < 0)
        return fail_errno(err, "cannot use %s", cache->store);
    cache->lock = take_lock(cache->root, "use", LOCK_SH, err);
    return cache->lock < 0 ? -1 : 0;
}

void cache_close(struct cache *cache)
{
    if (!cache->root)
        return;
    close_fd(&cache->store_fd);
    close_fd(&cache->lock);
    free(cache->root);
    free(cache->store);
    *cache = (struct cache){0};
}

/* {file name: size}. *bytes gains the room that the files take. */
static json_t *measure_files(const char *folder, json_int_t *bytes)
{
    json_t *sizes = json_object();
    json_auto_t *names = folder_names(folder);
    EACH (name, names) {
        struct stat info;
        AUTO_FREE char *path = text_format("%s/%s", folder, text_of(name));
        if (text_starts(text_of(name), "entry.json") || lstat(path, &info) < 0)
            continue;
        set_member(sizes, text_of(name), json_integer(info.st_size));
        *bytes += info.st_blocks * 512;
    }
    return sizes;
}

/* The entry's description with "bytes" and "used" added; null unless the entry is whole. */
static json_t *describe(const char *folder)
{
    struct error ignored;
    struct stat info;
    json_int_t bytes = 0;
    AUTO_FREE char *path = text_format("%s/entry.json", folder);
    json_auto_t *description = json_read(path, MIB, &ignored);
    json_auto_t *sizes = measure_files(folder, &bytes);
    if (!json_equal(get_member(description, "files"), sizes) || stat(folder, &info) < 0)
        return NULL;
    set_member(description, "bytes", json_integer(bytes));
    set_member(description, "used", json_integer(info.st_mtime));
    return json_incref(description);
}

/* An entry from a release that kept no digests is taken as it is found. */
static bool is_intact(const char *folder, json_t *description)
{
    struct error ignored;
    json_object_del(description, "bytes");
    json_object_del(description, "used");
    json_t *checks = get_or_add(description, "checks", json_object);
    json_auto_t *before = json_deep_copy(checks);
    EACH_MEMBER (name, size, get_member(description, "files"))
        if (!integrity_check(checks, folder, name))
            return false;
    AUTO_FREE char *path = text_format("%s/entry.json", folder);
    if (!json_equal(before, checks))
        json_write(path, description, &ignored); /* failing only means reading the files again */
    return true;
}

int entry_open(struct entry *entry, const struct cache *cache, const char *kind, const char *slot,
               const char *key, struct error *err)
{
    entry->name = text_format("%s-%.20s", kind, key);
    entry->draft_name = text_format("%s.draft", entry->name);
    entry->path = text_format("%s/%s", cache->store, entry->name);
    lock_use(cache->lock, entry->name, F_RDLCK);
    entry->lock = take_lock(cache->store, entry->name, LOCK_EX, err);
    if (entry->lock < 0)
        return -1;
    entry->description = describe(entry->path);
    if (entry->description && is_intact(entry->path, entry->description)) {
        utimensat(AT_FDCWD, entry->path, NULL, 0);
        close_fd(&entry->lock);
        return 1;
    }

    AUTO_FREE char *build = random_hex(8);
    json_decref(entry->description);
    entry->description =
        pack_value("{s:s, s:o, s:s}", "kind", kind, "slot", make_text(slot), "build", build);
    if (is_folder(entry->path))
        progress_note("The cached %s was damaged, and is being built again.", entry->name);
    entry->draft = text_format("%s/%s", cache->store, entry->draft_name);
    tree_remove(entry->path);
    tree_remove(entry->draft);
    return folder_make(entry->draft, 0755, err);
}

int entry_open_for_run(struct entry *entry, const struct cache *cache, struct error *err)
{
    AUTO_FREE char *key = random_hex(10);
    entry->is_for_run = true;
    int outcome = entry_open(entry, cache, "run", "", key, err);
    /* Nobody else knows its name, so nobody waits for its lock. */
    AUTO_FREE char *lock = text_format("%s.lock", entry->path);
    unlink(lock);
    return outcome;
}

const char *entry_build(const struct entry *entry)
{
    return get_text(entry->description, "build");
}

/* A worker may have written the draft as another user, who must not be able to change it later.
 * Files are dated back, so that even a write within this tick of the clock changes their stamp. */
static int claim(int folder, const char *name, mode_t mode)
{
    const struct timespec earlier[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = time(NULL) - 2}};
    AUTO_CLOSE int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || fchown(fd, geteuid(), getegid()) < 0 || fchmod(fd, mode) < 0)
        return -1;
    return futimens(fd, earlier);
}

int entry_commit(struct entry *entry, struct error *err)
{
    json_int_t bytes = 0;
    AUTO_CLOSE int folder = open(entry->draft, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (claim(folder, ".", 0755) < 0)
        return fail_errno(err, "cannot finish %s", entry->draft);
    set_member(entry->description, "files", measure_files(entry->draft, &bytes));
    json_t *checks = get_or_add(entry->description, "checks", json_object);
    EACH_MEMBER (name, size, get_member(entry->description, "files"))
        if (claim(folder, name, 0644) < 0 || !integrity_check(checks, entry->draft, name))
            return fail_errno(err, "cannot finish %s/%s", entry->draft, name);

    AUTO_FREE char *path = text_format("%s/entry.json", entry->draft);
    if (json_write(path, entry->description, err) < 0)
        return -1;
    if (rename(entry->draft, entry->path) < 0)
        return fail_errno(err, "cannot create %s", entry->path);
    close_fd(&entry->lock);
    return 0;
}

void entry_close(struct entry *entry)
{
    if (!entry->name)
        return;
    if (entry->draft && entry->lock >= 0)
        tree_remove(entry->draft);
    close_fd(&entry->lock);
    json_decref(entry->description);
    free(entry->name);
    free(entry->draft_name);
    free(entry->path);
    free(entry->draft);
    *entry = (struct entry){0};
}

json_t *cache_list(const struct cache *cache)
{
    json_t *entries = json_array();
    json_auto_t *names = folder_names(cache->store);
    EACH (name, names) {
        AUTO_FREE char *path = text_format("%s/%s", cache->store, text_of(name));
        json_t *description = describe(path);
        if (description) {
            json_object_set(description, "name", name);
            push(entries, description);
        }
    }
    return entries;
}

/* A saved VM is used after its layers, and is of no use without them. */
static long long last_needed(const json_t *entry)
{
    return get_number(entry, "used") + (member_is(entry, "kind", "state") ? 0 : DAY_S);
}

/* A descriptor of its own, so that the caller's locks count like any other run's. */
static int open_use_lock(const struct cache *cache)
{
    AUTO_FREE char *path = text_format("%s/use.lock", cache->root);
    return open(path, O_RDWR | O_CLOEXEC);
}

json_t *cache_trim(const struct cache *cache)
{
    json_t *removed = json_array();
    json_auto_t *entries = cache_list(cache);
    AUTO_CLOSE int lock = open_use_lock(cache);
    long long total = 0;
    EACH (entry, entries)
        total += get_number(entry, "bytes");
    while (total > cache->limit && json_array_size(entries)) {
        size_t oldest = 0;
        EACH (entry, entries)
            if (last_needed(entry) < last_needed(json_array_get(entries, oldest)))
                oldest = entry_at;
        json_t *entry = json_array_get(entries, oldest);
        if (lock_use(lock, get_text(entry, "name"), F_WRLCK) == 0) {
            AUTO_FREE char *folder = text_format("%s/%s", cache->store, get_text(entry, "name"));
            tree_remove(folder);
            total -= get_number(entry, "bytes");
            json_array_append(removed, entry);
        }
        json_array_remove(entries, oldest);
    }
    return removed;
}

void cache_keep_to_size(const struct cache *cache)
{
    json_decref(cache_trim(cache));
    json_auto_t *names = folder_names(cache->store);
    AUTO_CLOSE int lock = open_use_lock(cache);
    EACH (name, names) {
        AUTO_FREE char *entry = must(strndup(text_of(name), strcspn(text_of(name), ".")));
        AUTO_FREE char *draft = text_format("%s/%s", cache->store, text_of(name));
        if (text_ends(draft, ".draft") && lock_use(lock, entry, F_WRLCK) == 0)
            tree_remove(draft);
    }
}

void cache_release(const struct cache *cache)
{
    fcntl(cache->lock, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
    cache_keep_to_size(cache);
}

static bool is_stale(const json_t *entry, const json_t *entries)
{
    EACH (other, entries)
        if (member_is(other, "kind", get_text(entry, "kind")) &&
            member_is(other, "slot", get_text(entry, "slot")) &&
            get_number(other, "used") > get_number(entry, "used"))
            return true;
    return get_number(entry, "used") < time(NULL) - UNUSED_LIMIT_S;
}

json_t *cache_prune(struct cache *cache, bool all, struct error *err)
{
    if (flock(cache->lock, LOCK_EX | LOCK_NB) < 0) {
        fail(err, "another sandsieve is using %s; try again when it has finished", cache->root);
        return NULL;
    }
    json_t *removed = json_array();
    json_auto_t *entries = cache_list(cache);
    json_auto_t *names = folder_names(cache->store);
    EACH (name, names) {
        json_t *entry = find_by(entries, "name", text_of(name));
        if (entry && !all && !is_stale(entry, entries))
            continue;
        AUTO_FREE char *path = text_format("%s/%s", cache->store, text_of(name));
        tree_remove(path);
        if (entry)
            json_array_append(removed, entry);
    }
    AUTO_FREE char *commands = text_format("%s/" CACHE_COMMANDS, cache->root);
    if (all)
        tree_remove(commands);
    json_auto_t *excess = cache_trim(cache);
    json_array_extend(removed, excess);
    return removed;
}
