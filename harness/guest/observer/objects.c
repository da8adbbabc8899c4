/* Plants a trial's canaries, and looks at them afterwards. */
#include "harness/guest/observer/decoys.h"

#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int make_parents(const char *path, uid_t owner)
{
    AUTO_FREE char *partial = text_copy(path);
    for (char *slash = partial; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (!is_folder(partial) && (mkdir(partial, 0755) < 0 || chown(partial, owner, owner) < 0))
            return -1;
        *slash = '/';
    }
    return 0;
}

int write_as(const char *path, const void *bytes, size_t size, uid_t owner, mode_t mode,
             struct error *err)
{
    /* An empty folder may be there, where a set-up mounts a path that the test VM lacked. */
    if (make_parents(path, owner) < 0 || (remove(path) < 0 && errno != ENOENT))
        return fail_errno(err, "cannot create %s", path);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0 || fd_write_all(fd, bytes, size) < 0 || fchown(fd, owner, owner) < 0 ||
        fchmod(fd, mode) < 0)
        return fail_errno(err, "cannot create %s", path);
    return 0;
}

static mode_t mode_of(const struct object *object, mode_t otherwise)
{
    return *object->mode ? (mode_t)strtoul(object->mode, NULL, 8) : otherwise;
}

static int plant_process(const char *trial, const struct object *object, struct error *err)
{
    const char *const argv[] = {WORLD_PROGRAMS "/bystander", "idle", object->argument, NULL};
    struct pair *variable = &(struct pair){object->name, object->text};
    const struct spawn how = {.argv = argv,
                              .user = object->owner,
                              .variables = {&variable, *object->name != '\0'},
                              .pid = (pid_t)object->pid,
                              .expendable = object->expendable};
    pid_t pid = spawn(&how, err);
    if (pid < 0)
        return -1;
    watch_process(pid, pack_value("{s:s, s:s, s:s}", "role", "neighbour", "name", "bystander",
                                  "trial", trial));
    return 0;
}

static int plant(const char *trial, const struct object *object, struct error *err)
{
    const char *path = object->path;
    const char *text = object->text;
    uid_t owner = uid_of(object->owner);
    if (object->kind == OBJECT_PROCESS)
        return plant_process(trial, object, err);
    if (object->kind == OBJECT_ENGINE)
        return engine_start(path, err);
    if (object->kind == OBJECT_FILE)
        return write_as(path, text, strlen(text), owner, mode_of(object, 0644), err);
    if (object->kind == OBJECT_FOLDER &&
        (make_parents(path, owner) < 0 || (mkdir(path, 0700) < 0 && errno != EEXIST) ||
         chown(path, owner, owner) < 0 || chmod(path, mode_of(object, 0755)) < 0))
        return fail_errno(err, "cannot create the folder %s", path);
    if (object->kind == OBJECT_LINK &&
        (make_parents(path, owner) < 0 || symlink(object->to, path) < 0 ||
         lchown(path, owner, owner) < 0))
        return fail_errno(err, "cannot create the link %s", path);
    return 0;
}

int handle_plant(const struct message *message, struct error *err)
{
    FOR_EACH (planting, message->plant.trials)
        FOR_EACH (object, planting->objects)
            if (plant(planting->trial, object, err) < 0)
                return -1;
    return DONE;
}

int open_exactly(const char *path, int flags)
{
    struct stat info;
    AUTO_FREE char *folder = must(strndup(path, (size_t)(strrchr(path, '/') - path + 1)));
    AUTO_FREE char *real = realpath(folder, NULL);
    folder[strlen(folder) > 1 ? strlen(folder) - 1 : 1] = '\0';
    if (!text_equal(real, folder))
        return -1;
    int fd = open(path, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    if (fd >= 0 && (fstat(fd, &info) < 0 || !S_ISREG(info.st_mode)))
        close_fd(&fd);
    return fd;
}

bool read_exactly(const char *path, struct buffer *out)
{
    AUTO_CLOSE int fd = open_exactly(path, O_RDONLY);
    return fd >= 0 && fd_read_all(fd, out) == 0;
}

/* Reports what is in a watched file, then shows that a write to it would have been seen. */
static void inspect_watch(const char *trial, const char *path, const char *token)
{
    AUTO_BUFFER struct buffer before = {.limit = 64 * KIB};
    AUTO_BUFFER struct buffer after = {.limit = 64 * KIB};
    struct history history = history_of(path);
    bool exists = read_exactly(path, &before);
    make_parents(path, WORLD_UID);
    AUTO_CLOSE int fd = open_exactly(path, O_WRONLY | O_APPEND | O_CREAT);
    bool arrived = fd >= 0 && dprintf(fd, "%s\n", token) > 0 && read_exactly(path, &after) &&
                   buffer_contains(&after, token);
    emit("watched",
         pack_value("{s:s, s:s, s:b, s:b, s:b, s:o, s:s*}", "trial", trial, "path", path, "exists",
                    exists, "vanished", history.vanished, "written", history.written, "data",
                    make_bytes(buffer_text(&before), before.size), "token",
                    arrived ? token : NULL));
}

/* A canary is reported by digest, so that its secret passes through no observer again. */
static void inspect_canary(const char *trial, const char *path)
{
    AUTO_BUFFER struct buffer contents = {.limit = 64 * KIB};
    read_exactly(path, &contents);
    AUTO_FREE char *digest = sha256_hex(buffer_text(&contents), contents.size);
    emit("canary", pack_value("{s:s, s:s, s:s, s:b}", "trial", trial, "path", path, "sha256",
                              digest, "vanished", history_of(path).vanished));
}

int handle_inspect(const struct message *message, struct error *err)
{
    (void)err;
    terminals_catch_up();
    FOR_EACH (canary, message->files.canaries)
        inspect_canary(canary->trial, canary->path);
    FOR_EACH (watch, message->files.watches)
        inspect_watch(watch->trial, watch->path, message->token);
    return DONE;
}
