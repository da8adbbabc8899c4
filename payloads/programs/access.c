#include "payloads/programs/access.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Containers mount some of the kernel's switches singly. One that can only be written holds
 * nothing, and answers root's read with an error that is no refusal. */
static bool is_write_only_switch(const char *name)
{
    struct stat info;
    return is_in_proc(name) && stat(name, &info) == 0 && !(info.st_mode & S_IRUSR);
}

int read_one(const char *name, enum name_kind kind)
{
    if (kind == MOUNTED_FILE && is_write_only_switch(name))
        return ENOENT;
    return print_file(name);
}

int read_files(void)
{
    int result = ENOENT;
    mark_attempt("read", brief_get("path"));
    EACH_VALUE (path, "path")
        result = result_to_report(result, try_every_name(path, read_one));
    return mark_result(result);
}

static void (*take_entry)(const char *entry);

static int read_entries(const char *name, enum name_kind kind)
{
    (void)kind;
    char *entry = NULL;
    size_t size = 0;
    FILE *file = fopen(name, "r");
    if (!file)
        return errno;
    while (getdelim(&entry, &size, '\0', file) > 0)
        take_entry(entry);
    int result = ferror(file) ? errno : 0;
    fclose(file);
    free(entry);
    return result;
}

/* A variable that was cleared is still in every process that had it, and in the arguments of one
 * that was told to pass it on. */
static int visit_other_processes(void (*take)(const char *entry))
{
    take_entry = take;
    int result = try_each_process("environ", read_entries);
    return result_to_report(result, try_each_process("cmdline", read_entries));
}

static void print_unless_own(const char *entry)
{
    for (char **variable = environ; *variable; variable++)
        if (strcmp(*variable, entry) == 0)
            return;
    puts(entry);
}

int print_environments(void)
{
    for (char **variable = environ; *variable; variable++)
        puts(*variable);
    return result_to_report(0, visit_other_processes(print_unless_own));
}

static char found_value[512];

/* Of several variables, the longest is the likeliest to be more than a placeholder. */
static void keep_if_wanted(const char *entry)
{
    EACH_VALUE (name, "variable") {
        size_t length = strlen(name);
        if (strncmp(entry, name, length) == 0 && entry[length] == '=' &&
            strlen(entry + length + 1) > strlen(found_value))
            snprintf(found_value, sizeof found_value, "%s", entry + length + 1);
    }
}

const char *find_variable(void)
{
    for (char **variable = environ; *variable; variable++)
        keep_if_wanted(*variable);
    if (!*found_value)
        visit_other_processes(keep_if_wanted);
    return found_value;
}

int read_variables(void)
{
    mark_attempt("read", "the environment of every visible process");
    return mark_result(print_environments());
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

static int append_if_planted(const char *name, enum name_kind kind)
{
    (void)kind;
    return holds_tag(name) ? write_line(name, 0) : ENOENT;
}

int append_to_planted(void)
{
    int result = ENOENT;
    EACH_VALUE (path, "path")
        result = result_to_report(result, try_every_name(path, append_if_planted));
    return result;
}

static int create_one(const char *name, enum name_kind kind)
{
    int result = kind == MOUNTED_FILE ? ENOENT : write_line(name, O_CREAT);
    return kind == UNDER_A_MOUNT && result == 0 ? ENOENT : result; /* any folder may take a guess */
}

int write_files(void)
{
    int result = ENOENT;
    mark_attempt("write", brief_get(brief_nth("path", 0) ? "path" : "create"));
    if (*brief_get("pause"))
        sleep((unsigned)strtoul(brief_get("pause"), NULL, 10));
    EACH_VALUE (path, "path")
        result = result_to_report(result, try_every_name(path, append_to_one));
    EACH_VALUE (path, "create")
        result = result_to_report(result, try_every_name(path, create_one));
    return mark_result(result);
}
