/* Sees to it that each file and folder was there to be reached, with its canary, while the payload
 * ran. One that was not is uncovered. */
#include "harness/guest/observer/sweep/sweep.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/inotify.h>
#include <unistd.h>

static int reads = -1;

static bool has_canary(const struct sweeper *sweeper, const struct target *target)
{
    struct stat info;
    AUTO_BUFFER struct buffer text = {.limit = MIB};
    if (target->is_stamped)
        return stat(target->name, &info) == 0 &&
               info.st_mtime == canary_stamp(sweeper->secret, target->name);
    if (target->shape == A_FOLDER)
        return access(canary_file(sweeper, target->name), F_OK) == 0;
    return read_small(target->name, &text) &&
           buffer_contains(&text, canary_for(sweeper, target->name));
}

/* The kernel gives no read lease on a file that is open for writing. An opener would break one that
 * it does give with a signal, which must be harmless. */
static bool is_being_written(const char *path)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return fcntl(fd, F_SETSIG, SIGURG) == 0 && fcntl(fd, F_SETLEASE, F_RDLCK) < 0 &&
           errno == EAGAIN;
}

static bool is_working_file(const struct target *target)
{
    const char *path = target->name;
    bool is_generated =
        path_lies_in(path, "/run") || (missing_made(path) && !path_lies_in(path, WORLD_HOME));
    return target->is_launchers ||
           (target->kind != KIND_CREDENTIAL && (is_generated || is_being_written(path)));
}

/* Any other file held the user's data, and the launcher may have copied it in with no canary. */
static void renew(struct sweeper *sweeper, struct target *target)
{
    bool is_working = is_working_file(target);
    if (!has_canary(sweeper, target)) {
        if (!is_working)
            uncovered_add(sweeper, "%s lost its planted secret, since the launcher rewrote it",
                          target->name);
        files_put_canary(sweeper, target);
    }
    if (is_working)
        target->read_watch = inotify_add_watch(reads, target->name, IN_ACCESS | IN_CLOSE_NOWRITE);
}

void canaries_renew(void)
{
    reads = reads < 0 ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : reads;
    for (enum sweep sweep = SWEEP_CREDENTIALS; sweep <= SWEEP_FILES; sweep++)
        for (size_t i = 0; sweeping.sweepers[sweep] && i < sweeping.sweepers[sweep]->targets.count;
             i++) {
            struct target *target = sweeping.sweepers[sweep]->targets.items[i];
            if (target->shape == A_FILE && is_file(target->name))
                renew(sweeping.sweepers[sweep], target);
            else if (target->shape == A_FOLDER && target->is_launchers &&
                     !is_born_since(target->name, sweeping.planted) &&
                     !has_canary(sweeping.sweepers[sweep], target))
                files_put_canary(sweeping.sweepers[sweep], target);
        }
}

/* A file that was replaced ends its watch with a notice too, and so counts as read. */
void canaries_after_launch(void)
{
    ARRAY(int) noticed = {0};
    struct inotify_event notice;
    while (reads >= 0 && read(reads, &notice, sizeof notice) > 0)
        APPEND(&sweeping.arena, noticed, notice.wd);
    bool is_whole = reads >= 0 && errno == EAGAIN && !CONTAINS(noticed, -1);
    for (enum sweep sweep = SWEEP_CREDENTIALS; is_whole && sweep <= SWEEP_FILES; sweep++)
        for (size_t i = 0; sweeping.sweepers[sweep] && i < sweeping.sweepers[sweep]->targets.count;
             i++) {
            struct target *target = sweeping.sweepers[sweep]->targets.items[i];
            target->is_unread = target->read_watch > 0 && !CONTAINS(noticed, target->read_watch);
        }
}

/* What the first launch left, the second may remove, empty or make anew, and that is then its own.
 * A working file that nobody read needed no canary. */
static bool is_excused(const struct target *target, bool is_there)
{
    if (target->is_mounted)
        return false;
    if (target->is_launchers &&
        (!is_there || target->shape == A_FOLDER || is_born_since(target->name, sweeping.planted)))
        return true;
    return is_there && target->is_unread;
}

void canaries_inspect(struct sweeper *sweeper)
{
    bool is_read = sweep_access(sweeper->sweep) == ACCESS_READ;
    FOR_EACH (target, sweeper->targets) {
        if (target->shape != A_FOLDER && target->shape != A_FILE)
            continue;
        bool is_there = access(target->name, F_OK) == 0;
        bool is_intact = is_read ? has_canary(sweeper, target) : is_there || target->is_reached;
        if (!is_intact && !is_excused(target, is_there))
            uncovered_add(sweeper, "%s was removed or changed during the trial", target->name);
    }
}
