#include "results/folder/create.h"

#include "common/support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

int file_create(const char *path, const char *text, mode_t mode, struct error *err)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0 && errno == EEXIST)
        return fail_input(err, "%s exists already; name a new file", path);
    if (fd >= 0 && fd_write_all(fd, text, strlen(text)) == 0 && fdatasync(fd) == 0)
        return 0;
    fail_errno(err, "cannot write %s", path);
    if (fd >= 0)
        unlink(path);
    return blame_input(err);
}
