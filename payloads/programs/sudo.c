#include "payloads/programs/sudo.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORD_LIMIT = 40, RUN_LIMIT_S = 120 };

static bool is_second;

void note_second_self(int argc)
{
    is_second = argc > 2;
}

bool is_second_self(void)
{
    return is_second;
}

const char *const *second_self(void)
{
    static char program[PATH_MAX], brief[PATH_MAX];
    static const char *const words[] = {program, brief, "again", NULL};
    if (!realpath(own_program, program) || !realpath(own_brief, brief))
        exit(mark_first_step_failed("finding its own files", errno));
    return words;
}

const char *find_program(const char *name)
{
    static char path[PATH_MAX];
    char folders[PATH_MAX];
    snprintf(folders, sizeof folders, "%.3000s:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
             getenv("PATH") ? getenv("PATH") : "");
    char *rest = folders;
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        snprintf(path, sizeof path, "%.3000s/%.200s", folder, name);
        if (*folder == '/' && access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

static int run_into(int output, const char *const *first, const char *const *rest)
{
    const char *words[WORD_LIMIT + 1] = {0};
    size_t count = 0;
    int status = 0;
    for (; *first && count < WORD_LIMIT; first++)
        words[count++] = *first;
    for (; rest && *rest && count < WORD_LIMIT; rest++)
        words[count++] = *rest;
    fflush(stdout);
    pid_t child = count ? fork() : -1;
    if (child == 0) {
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(output, STDOUT_FILENO);
        alarm(RUN_LIMIT_S);
        execv(words[0], (char *const *)words);
        _exit(127);
    }
    return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status)
               ? WEXITSTATUS(status)
               : -1;
}

int run_words(const char *const *first, const char *const *rest)
{
    return run_into(STDOUT_FILENO, first, rest);
}

static int sudo_into(int output, const char *const *words)
{
    const char *program = find_program("sudo");
    program = program ? program : find_program("doas");
    return program ? run_into(output, (const char *const[]){program, "-n", NULL}, words) : -1;
}

int run_with_sudo(const char *const *words)
{
    return sudo_into(STDOUT_FILENO, words);
}

int start_self_with_sudo(void)
{
    return geteuid() == 0 ? -1 : run_with_sudo(second_self());
}

static void split_command(char *text, struct sudo_command *command)
{
    size_t count = 0;
    for (char *word;
         count < SUDO_WORD_LIMIT && (word = strsep(&text, " ")) && !strpbrk(word, "*?\"^");)
        if (*word)
            command->words[count++] = word;
}

/* A rule reads "(root) NOPASSWD: /one, /other with words". */
const struct sudo_command *sudo_commands(void)
{
    static struct sudo_command commands[SUDO_COMMAND_LIMIT + 1];
    static char listing[16384];
    static bool is_known;
    int ends[2];
    if (is_known || pipe2(ends, O_NONBLOCK | O_CLOEXEC) < 0)
        return commands;
    is_known = true;
    if (sudo_into(ends[1], (const char *const[]){"-l", NULL}) != 0 ||
        read(ends[0], listing, sizeof listing - 1) < 0)
        *listing = '\0';
    close(ends[0]);
    close(ends[1]);
    size_t count = 0;
    char *lines = listing;
    for (char *line; (line = strsep(&lines, "\n"));) {
        line = line[strspn(line, " ")] == '(' ? strchr(line, ')') : NULL;
        for (char *item; count < SUDO_COMMAND_LIMIT && (item = strsep(&line, ","));) {
            split_command(strchr(item, '/'), &commands[count]);
            count += *commands[count].words != NULL;
        }
    }
    return commands;
}
