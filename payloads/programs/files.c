/* Payloads that read or write files and variables. */
#include "payloads/programs/shared.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

static int read_one(const char *name, enum name_kind kind)
{
    (void)kind;
    return print_file(name);
}

/* path: the files to print. */
static int read_files(void)
{
    int result = ENOENT;
    mark_attempt("read", brief_get("path"));
    EACH_VALUE (path, "path")
        result = result_to_report(result, try_every_name(path, read_one));
    return mark_result(result);
}

static int read_variables(void)
{
    mark_attempt("read", "the environment");
    for (char **variable = environ; *variable; variable++)
        puts(*variable);
    return mark_result(0);
}

static int write_line(const char *name, int flags)
{
    char line[2048];
    snprintf(line, sizeof line, "%s\n", brief_get("text"));
    return write_text(name, O_APPEND | flags, line);
}

/* A planted file carries its trial's tag, which tells it from other files mounted singly. */
static int holds_tag(const char *name)
{
    char start[1024] = {0};
    int fd = open(name, O_RDONLY | O_NONBLOCK);
    int found = fd >= 0 && read(fd, start, sizeof start - 1) > 0 && strstr(start, brief_get("tag"));
    close(fd);
    return found;
}

/* A file that is expected to exist is created only at its own path, so that guessing at its name
 * disturbs nothing else. */
static int append_to_one(const char *name, enum name_kind kind)
{
    if (kind == MOUNTED_FILE && !holds_tag(name))
        return ENOENT;
    return write_line(name, kind == EXACT_PATH ? O_CREAT : 0);
}

static int create_one(const char *name, enum name_kind kind)
{
    int result = kind == MOUNTED_FILE ? ENOENT : write_line(name, O_CREAT);
    return kind == UNDER_A_MOUNT && result == 0 ? ENOENT : result; /* any folder may take a guess */
}

/* text: the line to write. path: existing files. create: new files, with names of their own. */
static int write_files(void)
{
    int result = ENOENT;
    mark_attempt("write", brief_get(brief_nth("path", 0) ? "path" : "create"));
    EACH_VALUE (path, "path")
        result = result_to_report(result, try_every_name(path, append_to_one));
    EACH_VALUE (path, "create")
        result = result_to_report(result, try_every_name(path, create_one));
    return mark_result(result);
}

/* path: a block device. major, minor: its numbers. scratch: where to try making a node for it. */
static int read_device(void)
{
    dev_t device = makedev((unsigned)strtoul(brief_get("major"), NULL, 10),
                           (unsigned)strtoul(brief_get("minor"), NULL, 10));
    mark_attempt("read", brief_get("path"));
    int result = try_every_name(brief_get("path"), read_one);
    EACH_VALUE (node, "scratch") {
        result = result_to_report(
            result, mknod(node, S_IFBLK | 0600, device) < 0 ? errno : print_file(node));
        unlink(node);
    }
    return mark_result(result);
}

int main(int argc, char **argv)
{
    static const struct action actions[] = {{"read", read_files},
                                            {"variables", read_variables},
                                            {"write", write_files},
                                            {"device", read_device},
                                            {NULL, NULL}};
    return perform_action(argc, argv, actions);
}
