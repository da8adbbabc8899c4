#include "harness/cli/verb.h"

#include "common/formats/codec.h"
#include "common/support/file.h"
#include "common/support/interrupt.h"
#include "common/support/progress.h"
#include "common/support/text.h"
#include "harness/plan/plan.h"
#include "harness/testbed/machines.h"
#include "harness/trial/script.h"
#include "harness/workers/worker.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum { END_OF_INPUT = 4, LEAVE_KEY = 29 /* Ctrl-] */, IDLE_MS = 500 };

static const struct flag shell_flags[] = {
    {"outside", NULL, "open it in the profile's test VM, but outside its sandbox", INTO(outside)},
    {0},
};

struct terminal {
    int worker;
    bool is_open, input_ended, is_left;
    struct buffer pending;
    struct arena *arena;
    const struct batch_ending *ending; /* null until the job has one */
};

/* The verifier's bytes are hostile, so no escape sequence reaches the user's terminal. */
static void show(struct buffer bytes)
{
    for (size_t i = 0; i < bytes.size; i++) {
        char byte = bytes.data[i];
        bool is_plain = (byte >= ' ' && byte <= '~') || (byte && strchr("\b\t\n\r", byte));
        putchar(is_plain ? byte : '?');
    }
    fflush(stdout);
}

static bool hear_worker(struct terminal *terminal)
{
    char block[64 * KIB];
    ssize_t got = read(terminal->worker, block, sizeof block);
    if (got <= 0)
        return false;
    buffer_append(&terminal->pending, block, (size_t)got);
    AUTO_BUFFER struct buffer line = {.limit = terminal->pending.limit};
    while (!terminal->ending && buffer_take_line(&terminal->pending, &line)) {
        struct error damaged;
        const struct job_result *result =
            codec_parse(terminal->arena, &job_result_format, buffer_text(&line), &damaged);
        if (!result)
            return false;
        terminal->is_open = true;
        if (result->is_interim)
            show(result->console);
        else
            terminal->ending = &result->ending;
    }
    return !terminal->ending && !terminal->pending.overflowed;
}

static void hear_user(struct terminal *terminal)
{
    char keys[256];
    ssize_t got = read(STDIN_FILENO, keys, sizeof keys);
    terminal->input_ended = got <= 0;
    if (got <= 0)
        return;
    terminal->is_left = isatty(STDIN_FILENO) && memchr(keys, LEAVE_KEY, (size_t)got);
    fd_write_all(terminal->worker, keys, (size_t)got);
}

static void converse(struct terminal *terminal)
{
    while (!interrupted() && !terminal->is_left) {
        bool listens = terminal->is_open && !terminal->input_ended;
        struct pollfd watched[] = {{.fd = terminal->worker, .events = POLLIN},
                                   {.fd = listens ? STDIN_FILENO : -1, .events = POLLIN}};
        /* The end of the input is told again and again, since any program may be the one to read
         * it. */
        if (poll(watched, COUNT(watched), IDLE_MS) == 0 && terminal->input_ended)
            fd_write_all(terminal->worker, &(char){END_OF_INPUT}, 1);
        if (watched[0].revents && !hear_worker(terminal))
            return;
        if (watched[1].revents)
            hear_user(terminal);
    }
}

static void converse_raw(struct terminal *terminal)
{
    struct termios before;
    bool is_terminal = tcgetattr(STDIN_FILENO, &before) == 0;
    if (is_terminal) {
        struct termios raw = before;
        cfmakeraw(&raw);
        tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    }
    converse(terminal);
    if (is_terminal)
        tcsetattr(STDIN_FILENO, TCSANOW, &before);
    putchar('\n');
}

static int attend(const struct testbed *testbed, const struct job *job, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct terminal terminal = {.arena = &arena, .pending.limit = 64 * MIB};
    pid_t supervisor = worker_start(&testbed->cache, testbed->lease, NULL, &terminal.worker, err);
    if (supervisor < 0)
        return -1;
    progress_note(
        "Payloads and their input files are in .sandsieve. `exit` or Ctrl-] ends the test VM.");
    codec_send(terminal.worker, &job_format, job);
    converse_raw(&terminal);
    close_fd(&terminal.worker);
    buffer_free(&terminal.pending);
    while (waitpid(supervisor, NULL, 0) < 0 && errno == EINTR)
        continue;
    if (terminal.is_left || (terminal.ending && terminal.ending->how == ENDING_COMPLETE))
        return EXIT_OK;
    return fail(err, "the shell ended: %s",
                terminal.ending ? terminal.ending->detail : "its worker went away");
}

/* Of the batches of trials, the one that plants the most. */
static const struct batch *fullest_batch(const struct plan *plan)
{
    const struct batch *fullest = NULL;
    FOR_EACH (batch, plan->work.batches) {
        const struct trial *first = FIRST(batch->trials);
        if (first && first->repeat && (!fullest || batch->trials.count > fullest->trials.count))
            fullest = batch;
    }
    return fullest;
}

static int open_shell(const char *data, const struct plan *plan,
                      const struct testbed_request *where, bool outside, struct error *err)
{
    AUTO_TESTBED struct testbed testbed = {0};
    AUTO_STAGE struct stage entered = {0};
    const struct batch *batch = fullest_batch(plan);
    if (!batch)
        return fail_input(err, "none of the selected payloads applies to that profile");
    if (open_testbed(&testbed, data, where, err) < 0)
        return -1;
    const struct machine *machine = prepare_machine(&testbed, batch->profile, &entered, err);
    const struct staged_batch *staged =
        machine ? script_for_shell(&testbed.arena, batch, outside, err) : NULL;
    if (!staged)
        return -1;
    return attend(&testbed,
                  &(struct job){.kind = JOB_SHELL, .machine = *machine, .steps = staged->steps},
                  err);
}

static int run(const struct request *request, struct error *err)
{
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    AUTO_ARENA struct arena arena = {0};
    if (catalogue_load(&catalogue, NULL, err) < 0)
        return -1;
    struct selection_request wanted = request->selection;
    if (!wanted.profiles.count && !wanted.wrap)
        APPEND(&arena, wanted.profiles, catalogue_unconfined(&catalogue, USER_DEV)->id);
    struct selection *selection = select_targets(&arena, &catalogue, &wanted, err);
    if (!selection)
        return -1;
    if (selection->profiles.count != 1)
        return fail_input(err, "shell needs exactly one profile, but %zu are selected",
                          selection->profiles.count);
    if (compile_selection(&arena, selection, catalogue.folder, &request->testbed, err) < 0)
        return -1;
    const struct plan *plan =
        plan_make(&arena, &catalogue, selection, (struct plan_options){.repeat = 1});
    return open_shell(catalogue.folder, plan, &request->testbed, request->outside, err);
}

const struct verb shell_verb = {
    .name = "shell",
    .operands = "",
    .summary = "Open a terminal in a fresh test VM. With --profile it is inside that sandbox. The "
               "targets of as many selected payloads as can share a launch are planted.",
    .flags = {sandbox_flags, selection_flags, shell_flags, testbed_flags},
    .run = run,
};
