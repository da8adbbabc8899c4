/* Files and folders. */
#pragma once

#include "common/support/buffer.h"
#include "common/support/error.h"

#include <jansson.h>
#include <sys/types.h>

/* Closes *fd unless it is negative, keeps errno, and leaves -1 there. */
void close_fd(int *fd);
#define AUTO_CLOSE __attribute__((cleanup(close_fd)))

/* These two return -1 with errno set. Reading stops at the end, or once `out` has overflowed. */
int fd_read_all(int fd, struct buffer *out);
int fd_write_all(int fd, const void *bytes, size_t size);
/* Sends a descriptor over a Unix socket, with at least one byte. */
int fd_send(int socket, int fd, const void *bytes, size_t size);
/* Takes such a message of exactly this size. Returns its descriptor, or -1. */
int fd_receive(int socket, void *bytes, size_t size);

/* Reads a regular file. One that is larger than the buffer's limit is an error. */
int file_read(const char *path, struct buffer *out, struct error *err);
/* The same for a path that the user typed, which may also be a pipe. */
int file_read_typed(const char *path, struct buffer *out, struct error *err);
/* Replaces the file in one step, so that a reader sees the old contents or the new. */
int file_write(const char *path, const void *bytes, size_t size, mode_t mode, struct error *err);

bool is_folder(const char *path);
bool is_file(const char *path);

/* Creates the folder and any missing parents. */
int folder_make(const char *path, mode_t mode, struct error *err);
/* Removes a file or a tree, following no link and entering no other file system. */
void tree_remove(const char *path);
/* The sorted names in a folder, as a new array; empty if it cannot be read. */
json_t *folder_names(const char *path);

/* The real path of the regular file `name`, which must lie inside `folder` once links are
 * resolved. The caller frees it. Null, with an input error, otherwise. */
char *file_inside(const char *folder, const char *name, struct error *err);
