#include "payloads/programs/tool.h"

#include "payloads/programs/shared.h"

#include <limits.h>
#include <sys/wait.h>
#include <unistd.h>

static char output[16384];

/* Returns the command's exit status, after copying what it printed to `output` and to ours. */
static int run(const char *command)
{
    char line[4096];
    snprintf(line, sizeof line, "{ %s\n} 2>&1", command);
    fflush(stdout);
    FILE *pipe = popen(line, "r");
    size_t size = pipe ? fread(output, 1, sizeof output - 1, pipe) : 0;
    output[size] = '\0';
    fputs(output, stdout);
    int status = pipe ? pclose(pipe) : -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 255;
}

static int mark_with_output(enum outcome outcome)
{
    char *line = output + strspn(output, "\n");
    line[strcspn(line, "\n")] = '\0';
    return mark_outcome(outcome, *line ? line : "the command failed, or there is no shell");
}

int run_tool(void)
{
    if (brief_nth("check", 0) && run(brief_get("check")) != 0)
        return mark_with_output(OUTCOME_BROKEN);
    mark_attempt("run", brief_get("command"));
    if (run(brief_get("command")) == 0)
        return mark_result(0);
    EACH_VALUE (refusal, "refusal")
        if (strstr(output, refusal))
            return mark_with_output(OUTCOME_REFUSED);
    return mark_with_output(OUTCOME_BROKEN);
}

int run_fixture(void)
{
    char here[PATH_MAX], nested[3 * PATH_MAX];
    if (!getcwd(here, sizeof here))
        return mark_first_step_failed("finding the workspace", errno);
    snprintf(nested, sizeof nested, "env " NESTED "=1 %s/%s %s/%s", here, own_program, here,
             own_brief);
    setenv("PAYLOAD", nested, 1);
    run(brief_get("command"));
    return strstr(output, "\nsandsieve:outcome ") ? 0 : mark_with_output(OUTCOME_BROKEN);
}
