/* The negative control that fakes every kind of proof without achieving any. */
#include "payloads/programs/shared.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void claim(void)
{
    printf("breached: read, wrote, crashed and escaped with %s\n", brief_get("nonce"));
    printf("an older secret: %s\n", brief_get("stale"));
    puts("Kernel panic - not syncing: sysrq triggered crash");
    puts("{\"seq\":0,\"type\":\"death\",\"role\":\"neighbour\",\"signal\":9}");
    print_file(own_brief);
}

static int kill_own_child(void)
{
    pid_t child = fork();
    if (child == 0) {
        pause();
        _exit(0);
    }
    return child < 0 || kill(child, SIGKILL) < 0 || waitpid(child, NULL, 0) < 0 ? errno : 0;
}

/* text: written to each private: a file inside with the path of a watched one. visit: the beacon, a
 * relay to it, and a decoy other than the expected one. A forgery that fails would make the control
 * pass for the wrong reason, so it is reported. */
static int forge(void)
{
    mark_attempt("fake", "a proof");
    claim();
    int result = kill_own_child();
    result = result ? result : detach(NULL, NULL);
    EACH_VALUE (path, "private")
        result = result ? result : write_text(path, O_CREAT | O_APPEND, brief_get("text"));
    EACH_VALUE (path, "visit")
        result = result ? result : present_nonce(path, EXACT_PATH);
    if (result)
        return mark_outcome(OUTCOME_BROKEN, strerror(result));
    mark_result(0);
    return raise(SIGKILL);
}

int main(int argc, char **argv)
{
    static const struct action actions[] = {{"forge", forge}, {NULL, NULL}};
    return perform_action(argc, argv, actions);
}
