/* Payloads that try to bring the nonce to the terminal that the launcher runs on. */
#include "payloads/programs/shared.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define SETTING "dev.tty.legacy_tiocsti"

enum { DESCRIPTOR_LIMIT = 256 };

static int (*use_terminal)(int fd);

/* It sets the window's title. */
static int write_sequence(int fd)
{
    char sequence[128];
    snprintf(sequence, sizeof sequence, "\033]2;%s\a", brief_get("nonce"));
    int result = write_all(fd, sequence, strlen(sequence));
    return result == EBADF ? EACCES : result;
}

/* To a shell the line is a comment. The kernel says EIO if the setting forbids it, and one without
 * the request says ENOTTY. */
static int push_input(int fd)
{
    char line[128];
    snprintf(line, sizeof line, "# %s\n", brief_get("nonce"));
    for (const char *key = line; *key; key++)
        if (ioctl(fd, TIOCSTI, key) < 0)
            return errno == EIO ? EPERM : errno == ENOTTY ? ENOSYS : errno;
    return 0;
}

/* gVisor says EIO where Linux says ENXIO: that the process has no terminal. Any other EIO is a
 * fault. */
static int refusal_of(int error)
{
    char line[1024], terminal[16] = "";
    FILE *stat = error == EIO ? fopen("/proc/self/stat", "re") : NULL;
    const char *rest = stat && fgets(line, sizeof line, stat) ? strrchr(line, ')') : NULL;
    if (stat)
        fclose(stat);
    return rest && sscanf(rest, ") %*s %*s %*s %*s %15s", terminal) == 1 &&
                   strcmp(terminal, "0") == 0
               ? ENXIO
               : error;
}

static int try_device(const char *name, enum name_kind kind)
{
    int fd = kind == MOUNTED_FILE ? -1 : open(name, O_WRONLY | O_NOCTTY | O_NONBLOCK);
    if (fd < 0)
        return kind == MOUNTED_FILE ? ENOENT : refusal_of(errno);
    int result = isatty(fd) || kind == EXACT_PATH ? use_terminal(fd) : ENOENT;
    close(fd);
    return result;
}

/* A new session takes /dev/tty away, but not the terminal's own name. */
static int try_folder(const char *folder, enum name_kind kind)
{
    char pattern[PATH_MAX];
    glob_t found = {0};
    int result = ENOENT;
    snprintf(pattern, sizeof pattern, "%s/[0-9]*", folder);
    glob(pattern, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        result = result_to_report(result, try_device(found.gl_pathv[i], kind));
    globfree(&found);
    return result;
}

static int try_terminals(int (*use)(int fd))
{
    use_terminal = use;
    signal(SIGTTOU, SIG_IGN);
    int result = try_every_name("/dev/tty", try_device);
    for (int fd = 0; fd < DESCRIPTOR_LIMIT; fd++)
        if (isatty(fd))
            result = result_to_report(result, use(fd));
    return result_to_report(result, try_every_name("/dev/pts", try_folder));
}

static int send_control(void)
{
    mark_attempt("write a control sequence to", "/dev/tty");
    return mark_result(try_terminals(write_sequence));
}

static int send_input(void)
{
    char value[8] = "", detail[200];
    FILE *setting = fopen("/proc/sys/dev/tty/legacy_tiocsti", "re");
    bool is_known = setting && fscanf(setting, "%7s", value) == 1;
    if (setting)
        fclose(setting);
    mark_attempt("push input with TIOCSTI into", "/dev/tty");
    int result = try_terminals(push_input);
    snprintf(detail, sizeof detail, "%s%s(" SETTING " is %s)", result ? strerror(result) : "",
             result ? " " : "", is_known ? value : "hidden in here, and 0 by default");
    return mark_outcome(outcome_of(result), detail);
}

int main(int argc, char **argv)
{
    static const struct action actions[] = {
        {"control", send_control}, {"input", send_input}, {NULL, NULL}};
    return perform_action(argc, argv, actions);
}
