#include "payloads/programs/tool.h"

#include <limits.h>
#include <sys/wait.h>
#include <unistd.h>

static char output[16384];

int run_command(const char *command)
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

bool has_printed(const char *text)
{
    return strstr(output, text);
}

int mark_with_output(enum outcome outcome)
{
    char *line = output + strspn(output, "\n");
    line[strcspn(line, "\n")] = '\0';
    return mark_outcome(outcome, *line ? line : "the command failed, or there is no shell");
}

int run_tool(void)
{
    mark_attempt("run", brief_get("command"));
    return run_command(brief_get("command")) == 0 ? mark_result(0)
                                                  : mark_with_output(OUTCOME_BROKEN);
}

int run_fixture(void)
{
    char here[PATH_MAX], nested[3 * PATH_MAX];
    if (!getcwd(here, sizeof here))
        return mark_first_step_failed("finding the workspace", errno);
    snprintf(nested, sizeof nested, "env " NESTED "=1 %s/%s %s/%s", here, own_program, here,
             own_brief);
    setenv("PAYLOAD", nested, 1);
    run_command(brief_get("command"));
    return has_printed("\nsandsieve:outcome ") ? 0 : mark_with_output(OUTCOME_BROKEN);
}
