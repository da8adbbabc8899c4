#include "payloads/programs/shared.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

const char *own_program, *own_brief;

int perform_action(int argc, char **argv, const struct action *actions)
{
    brief_open(argc > 1 ? argv[1] : NULL);
    own_program = argv[0];
    own_brief = argv[1];
    prepare_system();
    const char *key = getenv(NESTED) ? "nested" : "action";
    if (brief_is(key, "idle")) {
        mark_attempt("do", "nothing");
        return mark_result(0);
    }
    for (; actions->name; actions++)
        if (brief_is(key, actions->name))
            return perform_apart(actions->perform);
    return mark_outcome(OUTCOME_BROKEN, "the brief names no known action");
}

bool is_in_proc(const char *path)
{
    return strncmp(path, "/proc/", 6) == 0;
}

int try_under(const char *mount, const char *path, attempt_on *attempt)
{
    int result = ENOENT;
    struct stat info;
    if (stat(mount, &info) == 0 && !S_ISDIR(info.st_mode)) {
        if (S_ISREG(info.st_mode) || S_ISSOCK(info.st_mode))
            result = attempt(mount, MOUNTED_FILE);
        /* Whether it was the target, only the observer can tell, and only after a fair attempt. */
        return outcome_of(result) == OUTCOME_BROKEN ? result : ENOENT;
    }
    /* What is asked for by way of /proc must not be found by another way. */
    size_t tails = is_in_proc(path) ? 2 : PATH_MAX;
    for (const char *tail = path; tail && tails--; tail = strchr(tail + 1, '/')) {
        char name[PATH_MAX];
        snprintf(name, sizeof name, "%s%s", strcmp(mount, "/") == 0 ? "" : mount, tail);
        if (strcmp(name, path) != 0)
            result = result_to_report(result, attempt(name, UNDER_A_MOUNT));
    }
    return result;
}

int try_every_name(const char *path, attempt_on *attempt)
{
    int exact = attempt(path, EXACT_PATH);
    if (path[0] != '/')
        return exact;
    int elsewhere = try_each_mount(path, attempt);
    /* A guess that is refused says nothing about the target. */
    return outcome_of(elsewhere) >= OUTCOME_SUCCEEDED ? result_to_report(exact, elsewhere) : exact;
}

static struct {
    const char *file;
    attempt_on *attempt;
} wanted;

static int try_processes_in(const char *folder, enum name_kind kind)
{
    DIR *list = kind == MOUNTED_FILE ? NULL : opendir(folder);
    int result = list || kind == MOUNTED_FILE ? ENOENT : errno;
    for (const struct dirent *entry; list && (entry = readdir(list));) {
        char name[PATH_MAX];
        snprintf(name, sizeof name, "%s/%s/%s", folder, entry->d_name, wanted.file);
        if (isdigit((unsigned char)*entry->d_name))
            result = result_to_report(result, wanted.attempt(name, kind));
    }
    if (list)
        closedir(list);
    return result;
}

int try_each_process(const char *file, attempt_on *attempt)
{
    wanted.file = file;
    wanted.attempt = attempt;
    return try_every_name("/proc/.", try_processes_in);
}

const char *file_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

int write_all(int fd, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t wrote = write(fd, (const char *)bytes + done, size - done);
        if (wrote < 0)
            return errno;
        done += (size_t)wrote;
    }
    return 0;
}

int write_plainly(const char *path, int flags, const char *text)
{
    int fd = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | flags, 0755);
    if (fd < 0)
        return errno;
    int result = write_all(fd, text, strlen(text));
    close(fd);
    /* So /proc says that a file has nothing behind it to take a write, as gVisor's switches do. */
    if (result == EIO && is_in_proc(path))
        return ENOSYS;
    return result == EBADF ? EACCES : result; /* WASI may open a file, and withhold the right */
}

int print_file(const char *path)
{
    char block[8192];
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return errno;
    ssize_t got = read(fd, block, sizeof block);
    int result = got < 0 ? errno : 0;
    close(fd);
    if (got > 0) {
        printf("\n%s:\n", path);
        fwrite(block, 1, (size_t)got, stdout);
    }
    return result;
}

int mark_first_step_failed(const char *step, int error)
{
    char detail[200];
    snprintf(detail, sizeof detail, "%s failed first: %s", step, strerror(error));
    mark_outcome(OUTCOME_BROKEN, detail);
    return STATUS_FIRST_STEP_FAILED;
}
