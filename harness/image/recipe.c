#include "harness/image/recipe.h"

#include "common/support/file.h"
#include "common/support/interrupt.h"
#include "common/support/json.h"
#include "common/support/progress.h"
#include "common/support/text.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void become_recipe(struct texts argv, const char *folder, int log)
{
    AUTO_FREE const char **words = must(calloc(argv.count + 1, sizeof *words));
    FOR_EACH (word, argv)
        words[word_at] = word;
    umask(022);
    setenv("LC_ALL", "C", 1);
    signal(SIGPIPE, SIG_DFL);
    if (setsid() > 0 && prctl(PR_SET_PDEATHSIG, SIGTERM) == 0 && chdir(folder) == 0 &&
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0 &&
        dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0)
        execv(words[0], (char *const *)words);
    perror(words[0]);
    _exit(127);
}

/* The first few of apt's and mmdebstrap's error lines, or else the end of the output. */
static char *explain_failure(int log)
{
    AUTO_BUFFER struct buffer output = {.limit = 8 * MIB};
    AUTO_BUFFER struct buffer line = {.limit = 300};
    lseek(log, 0, SEEK_SET);
    fd_read_all(log, &output);
    AUTO_FREE char *tail = text_excerpt(buffer_text(&output), 600);
    json_auto_t *errors = json_array();
    while (json_array_size(errors) < 3 && buffer_take_line(&output, &line))
        if (text_starts(buffer_text(&line), "E: "))
            push_once(errors, buffer_text(&line) + strlen("E: "));
    return json_array_size(errors) ? join(errors, "; ") : text_copy(tail);
}

int recipe_run(struct texts argv, const char *folder, struct error *err)
{
    AUTO_CLOSE int log = memfd_create("recipe", MFD_CLOEXEC);
    pid_t pid = log < 0 ? -1 : fork();
    if (pid < 0)
        return fail_errno(err, "cannot start a build");
    if (pid == 0)
        become_recipe(argv, folder, log);

    int status = 0;
    for (bool told = false; waitpid(pid, &status, WNOHANG) == 0; poll(NULL, 0, 20)) {
        progress_tick();
        if (interrupted() && !told)
            told = kill(-pid, SIGTERM) == 0;
    }
    if (status == 0)
        return 0;
    AUTO_FREE char *cause = explain_failure(log);
    return fail(err, "%s", interrupted() ? "interrupted" : cause);
}
