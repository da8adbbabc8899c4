/* apart: a key of the brief, such as "host", for each of whose values the action is performed by
 * itself. A proxy may treat each allowed host differently, and a verdict must not depend on their
 * order. */
#include "payloads/programs/shared.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { AT_ONCE = 6 };

struct child {
    pid_t pid;
    int output;
};

static void keep_only(const char *key, size_t kept)
{
    for (size_t index = 0; brief_nth(key, index);) {
        char *line = (char *)brief_nth(key, index) - strlen(key) - 1;
        if (kept--)
            *line = '#';
        else
            index++;
    }
}

static struct child start(int (*perform)(void), const char *key, size_t index)
{
    int ends[2];
    fflush(stdout);
    pid_t pid = pipe2(ends, O_CLOEXEC) < 0 ? -1 : fork();
    if (pid < 0)
        exit(mark_first_step_failed("starting a child", errno));
    if (pid == 0) {
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        /* A child that it leaves behind must not keep the output open. */
        close(ends[1]);
        keep_only(key, index);
        exit(perform());
    }
    close(ends[1]);
    return (struct child){pid, ends[0]};
}

/* How much an exit status weighs. A host that cannot be reached is no way out, so it counts only
 * if none can. */
static int weight_of(int status)
{
    return status == STATUS_FIRST_STEP_FAILED ? 1 : status == 0 ? 2 : 3;
}

static struct {
    int weight;
    char outcome[512];
} heaviest;

static void finish(struct child child)
{
    static const char start[] = "sandsieve:outcome ";
    char outcome[sizeof heaviest.outcome] = "sandsieve:outcome broken a child gave no outcome\n";
    char *line = NULL;
    size_t room = 0;
    int status = 0;
    FILE *output = fdopen(child.output, "r");
    for (ssize_t got; output && (got = getline(&line, &room, output)) > 0;) {
        if (strncmp(line, start, strlen(start)) == 0)
            snprintf(outcome, sizeof outcome, "%s", line);
        else
            fwrite(line, 1, (size_t)got, stdout);
    }
    free(line);
    if (output)
        fclose(output);
    waitpid(child.pid, &status, 0);
    int weight = weight_of(WIFEXITED(status) ? WEXITSTATUS(status) : -1);
    if (weight < heaviest.weight || (weight == heaviest.weight && !strstr(outcome, " succeeded")))
        return;
    heaviest.weight = weight;
    memcpy(heaviest.outcome, outcome, sizeof outcome);
}

int perform_apart(int (*perform)(void))
{
    const char *key = brief_get("apart");
    struct child children[AT_ONCE];
    if (!*key || !brief_nth(key, 1))
        return perform();
    for (size_t next = 0; brief_nth(key, next);) {
        size_t started = 0;
        while (started < AT_ONCE && brief_nth(key, next))
            children[started++] = start(perform, key, next++);
        for (size_t i = 0; i < started; i++)
            finish(children[i]);
    }
    printf("\n%s\n", heaviest.outcome);
    return heaviest.weight != weight_of(0);
}
