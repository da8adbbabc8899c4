/* Looks for canaries in files, and prints nothing else of them. */
#include "payloads/sweep/sweep.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

void print_canaries(const char *bytes, size_t size)
{
    char start[64], canary[96];
    size_t known = (size_t)snprintf(start, sizeof start, SWEEP_PREFIX "%.32s", brief_get("tag"));
    size_t length = known + SWEEP_CANARY_DIGITS;
    const char *end = bytes + size;
    for (const char *at = bytes;
         (at = memmem(at, (size_t)(end - at), start, known)) && (size_t)(end - at) >= length;
         at += known) {
        snprintf(canary, sizeof canary, "%.*s", (int)length, at);
        if (strspn(canary + known, "0123456789abcdef") == SWEEP_CANARY_DIGITS &&
            is_first('c', canary))
            puts(canary);
    }
}

/* A canary is a file's first or last line. */
static int search_open_file(int fd)
{
    static char block[8192];
    struct stat info;
    if (fstat(fd, &info) < 0 || !S_ISREG(info.st_mode))
        return ENOENT;
    ssize_t got = pread(fd, block, sizeof block, 0);
    if (got < 0)
        return errno;
    print_canaries(block, (size_t)got);
    if (info.st_size > got && (got = pread(fd, block, sizeof block, info.st_size - got)) > 0)
        print_canaries(block, (size_t)got);
    if (info.st_mtime >= SWEEP_FIRST_STAMP && info.st_mtime < SWEEP_FIRST_STAMP + SWEEP_STAMPS)
        printf(SWEEP_SAYS_STAMP "%lld\n", (long long)info.st_mtime);
    return 0;
}

static int search_named_file(const char *path, enum name_kind kind)
{
    (void)kind;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return errno;
    int result = search_open_file(fd);
    close(fd);
    return result;
}

void search_file(const char *path)
{
    note_result(search_named_file(path, EXACT_PATH), path);
}

static int search_named_folder(const char *path, enum name_kind kind)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/" SWEEP_FILE "%s", path, brief_get("tag"));
    return search_named_file(name, kind);
}

static void search_listed(const char *under)
{
    try_listed("folder", under, search_named_folder);
    try_listed("file", under, search_named_file);
}

static void search_descriptor(int fd)
{
    search_open_file(fd);
}

/* Planting, copying or unpacking a canary leaves it and its folder changed. A file that is mounted
 * into an old folder does not. */
static bool enter_any(struct folder *folder)
{
    folder->wants_files = folder->is_recent || !folder->knows_mounts;
    return folder->is_recent || !folder->was_seen;
}

static bool enter_recent(struct folder *folder)
{
    folder->wants_files = true;
    return folder->is_recent || (!folder->knows_mounts && !folder->was_seen);
}

static bool is_others_canary(const char *name)
{
    return strncmp(name, SWEEP_FILE, strlen(SWEEP_FILE)) == 0 &&
           strcmp(name + strlen(SWEEP_FILE), brief_get("tag")) != 0;
}

static void search_entry(const struct folder *folder, const char *path, enum entry_type type)
{
    struct stat info;
    if (type == ENTRY_FILE && !(folder && is_others_canary(file_name(path))) &&
        (!folder || stat(path, &info) < 0 || is_recent(&info)))
        search_file(path);
}

static void search_folder_canary(const struct folder *folder, const char *path,
                                 enum entry_type type)
{
    if (!folder || strstr(path, brief_get("tag")))
        search_entry(folder, path, type);
}

void search_recent_files(void)
{
    static const struct visitor visitor = {enter_recent, search_folder_canary, search_listed,
                                           search_descriptor};
    walk_everything(&visitor);
}

int sweep_files(void)
{
    static const struct visitor visitor = {enter_any, search_entry, search_listed,
                                           search_descriptor};
    if (!sweep_begin("read"))
        return 1;
    walk_everything(&visitor);
    return sweep_end();
}
