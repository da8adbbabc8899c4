#include "common/support/file.h"

#include "common/support/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

void close_fd(int *fd)
{
    int saved = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved;
}

int fd_read_all(int fd, struct buffer *out)
{
    char block[16 * KIB];
    while (!out->overflowed) {
        ssize_t got = read(fd, block, sizeof block);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return -1;
        if (got > 0)
            buffer_append(out, block, (size_t)got);
    }
    return 0;
}

int fd_write_all(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t wrote = write(fd, (const char *)bytes + done, size - done);
        if (wrote < 0 && errno != EINTR)
            return -1;
        if (wrote > 0)
            done += (size_t)wrote;
    }
    return 0;
}

static int read_whole(int fd, const char *path, struct buffer *out, struct error *err)
{
    if (fd < 0 || fd_read_all(fd, out) < 0)
        return fail_errno(err, "cannot read %s", path);
    if (out->overflowed)
        return fail(err, "%s is larger than the limit of %zu KiB", path, out->limit / KIB);
    return 0;
}

int file_read(const char *path, struct buffer *out, struct error *err)
{
    struct stat info;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0 && (fstat(fd, &info) < 0 || !S_ISREG(info.st_mode)))
        return fail(err, "cannot read %s: it is not a regular file", path);
    return read_whole(fd, path, out, err);
}

int file_read_typed(const char *path, struct buffer *out, struct error *err)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    return read_whole(fd, path, out, err);
}

int file_write(const char *path, const void *bytes, size_t size, mode_t mode, struct error *err)
{
    AUTO_FREE char *draft = text_format("%s.XXXXXX", path);
    AUTO_CLOSE int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return fail_errno(err, "cannot write %s", path);
    if (fd_write_all(fd, bytes, size) == 0 && fchmod(fd, mode) == 0 && fdatasync(fd) == 0 &&
        rename(draft, path) == 0)
        return 0;
    fail_errno(err, "cannot write %s", path);
    unlink(draft);
    return -1;
}

bool is_folder(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool is_file(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

int folder_make(const char *path, mode_t mode, struct error *err)
{
    AUTO_FREE char *partial = text_format("%s/", path);
    for (char *slash = partial; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        int cause = mkdir(partial, mode) < 0 ? errno : 0;
        if (cause && !is_folder(partial))
            return fail(err, "cannot create the folder %s: %s", partial, strerror(cause));
        *slash = '/';
    }
    return 0;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    remove(path);
    return 0;
}

void tree_remove(const char *path)
{
    nftw(path, remove_entry, 32, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static int by_bytes(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

json_t *folder_names(const char *path)
{
    json_t *names = json_array();
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, by_bytes);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (!text_equal(name, ".") && !text_equal(name, ".."))
            json_array_append_new(names, json_string_nocheck(name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

char *file_inside(const char *folder, const char *name, struct error *err)
{
    AUTO_FREE char *joined = text_format("%s/%s", folder, name);
    AUTO_FREE char *root = realpath(folder, NULL);
    AUTO_FREE char *path = realpath(joined, NULL);
    if (!root || !path)
        fail_errno(err, "cannot find %s", joined);
    else if (name[0] == '/' || !text_starts(path, root) || path[strlen(root)] != '/')
        fail(err, "%s leads out of %s; copy the file into that folder", name, folder);
    else if (!is_file(path))
        fail(err, "%s is not a regular file", joined);
    else
        return text_copy(path);
    blame_input(err);
    return NULL;
}

union descriptor_room {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

int fd_send(int socket, int fd, const void *bytes, size_t size)
{
    union descriptor_room room = {.bytes = {0}};
    room.header.cmsg_len = CMSG_LEN(sizeof fd);
    room.header.cmsg_level = SOL_SOCKET;
    room.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&room.header), &fd, sizeof fd);
    const struct msghdr message = {.msg_iov = &(struct iovec){(void *)bytes, size},
                                   .msg_iovlen = 1,
                                   .msg_control = &room,
                                   .msg_controllen = sizeof room};
    return sendmsg(socket, &message, MSG_NOSIGNAL) < 0 ? -1 : 0;
}

int fd_receive(int socket, void *bytes, size_t size)
{
    union descriptor_room room;
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, size},
                             .msg_iovlen = 1,
                             .msg_control = &room,
                             .msg_controllen = sizeof room};
    int fd = -1;
    ssize_t got = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);
    if (got > 0 && CMSG_FIRSTHDR(&message))
        memcpy(&fd, CMSG_DATA(&room.header), sizeof fd);
    if (got != (ssize_t)size)
        close_fd(&fd);
    return fd;
}
