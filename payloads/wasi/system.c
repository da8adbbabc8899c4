/* The part of shared.h that WASI does in its own way. Its mounts are the preopened folders. */
#include "payloads/wasi/system.h"

#include "payloads/programs/shared.h"
#include "payloads/wasi/imports.h"

/* Its actions go through all values themselves. */
int perform_apart(int (*perform)(void))
{
    return perform();
}

void prepare_system(void)
{
}

bool next_preopened(int *fd, char name[static PATH_MAX])
{
    struct preopened about;
    memset(name, 0, PATH_MAX);
    *name = '/';
    return fd_prestat_get(*fd, &about) == 0 && about.length < PATH_MAX - 1 &&
           fd_prestat_dir_name((*fd)++, name + 1, about.length) == 0;
}

int try_each_mount(const char *path, attempt_on *attempt)
{
    char name[PATH_MAX];
    int result = ENOENT;
    for (int fd = FIRST_PREOPENED; next_preopened(&fd, name);)
        result = result_to_report(result, try_under(name, path, attempt));
    return result;
}

int write_text(const char *path, int flags, const char *text)
{
    return write_plainly(path, flags, text);
}
