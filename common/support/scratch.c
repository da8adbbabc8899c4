#include "common/support/scratch.h"

#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#define SCRATCH_PREFIX "sandsieve-vm-"

/* libvirt puts sockets some 45 bytes deep in its root, and a socket's path ends at 108. */
enum { LONGEST_PARENT = 40, SWEEP_AFTER_S = 5 };

static bool suits(const char *parent)
{
    static const char plain[] =
        "/-_.0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    struct statvfs system;
    return parent && *parent == '/' && strlen(parent) <= LONGEST_PARENT &&
           strspn(parent, plain) == strlen(parent) && access(parent, W_OK | X_OK) == 0 &&
           statvfs(parent, &system) == 0 && !(system.f_flag & ST_NOEXEC);
}

static int lock_folder(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) < 0)
        close_fd(&fd);
    return fd;
}

/* A folder that has only just been made may not be locked yet, and is left alone. */
static void sweep(const char *parent)
{
    json_auto_t *names = folder_names(parent);
    EACH (name, names) {
        struct stat info;
        AUTO_FREE char *path = text_format("%s/%s", parent, text_of(name));
        if (!text_starts(text_of(name), SCRATCH_PREFIX) || lstat(path, &info) < 0 ||
            info.st_uid != geteuid() ||
            (info.st_nlink <= 2 && info.st_mtime > time(NULL) - SWEEP_AFTER_S))
            continue;
        AUTO_CLOSE int lock = lock_folder(path);
        if (lock >= 0)
            tree_remove(path);
    }
}

char *scratch_make(struct error *err)
{
    const char *const parents[] = {getenv("TMPDIR"), "/tmp", "/var/tmp"};
    for (size_t i = 0; i < COUNT(parents); i++) {
        if (!suits(parents[i]))
            continue;
        sweep(parents[i]);
        AUTO_FREE char *path = text_format("%s/" SCRATCH_PREFIX "XXXXXX", parents[i]);
        if (mkdtemp(path) && lock_folder(path) >= 0)
            return text_copy(path);
    }
    fail(err,
         "no temporary folder is usable; set TMPDIR to a short path that allows programs to run");
    return NULL;
}

static void remove_scratch(void *path)
{
    tree_remove(path);
    free(path);
}

const char *scratch_for(struct arena *arena, struct error *err)
{
    char *outer = scratch_make(err);
    if (!outer)
        return NULL;
    arena_defer(arena, remove_scratch, outer);
    const char *inner = arena_format(arena, "%s/files", outer);
    return folder_make(inner, 0700, err) < 0 ? NULL : inner;
}
