/* Runs that are cut up: by signals, and into shards. */
#include "results/folder/folder.h"
#include "tests/support/stress.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>

#define SELECTION                                                                                  \
    "--profile", "bubblewrap/default", "--payload", "fs.read-home", "--payload", "cred.env"

Test(faults, a_run_that_is_stopped_twenty_times_loses_and_doubles_no_trial)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGKILL};
    const char *const command[] = {RELEASED_PROGRAM, "run",   SELECTION, "--repeat", "12",
                                   "--resume",       "--out", "out",     NULL};
    json_t *first_seen = kept(json_object());
    unsigned seed = 20;
    use_own_temporary_folder();
    for (int stop = 0; stop < 20; stop++) {
        pid_t harness = start_command(command);
        poll(NULL, 0, rand_r(&seed) % (stop % 4 ? 6000 : 100));
        kill(harness, signals[stop % 3]);
        struct outcome outcome = finish_command(harness);
        cr_assert(outcome.status == 0 || outcome.status == 128 + signals[stop % 3], "%d: %s",
                  outcome.status, outcome.err);
        FOR_EACH (batch, folder_batches(test_arena(), scratch("out")))
            if (!get_member(first_seen, batch))
                put_text(first_seen, batch,
                         read_text(scratch(FORMAT("out/evidence/%s.json", batch))));
    }
    struct run run = finish_run(start_command(command), "out");
    assert_status(&run, 0);
    assert_as_expected(&run);
    cr_assert_eq(json_array_size(get_member(run.record, "trials")), 24);
    cr_assert_eq(json_array_size(kept(folder_names(scratch("out/evidence")))),
                 json_array_size(get_member(read_json(scratch("out/plan.json")), "batches")));
    EACH_MEMBER (batch, text, first_seen)
        cr_assert(
            text_equal(text_of(text), read_text(scratch(FORMAT("out/evidence/%s.json", batch)))),
            "%s ran twice", batch);
    assert_nothing_is_left();
}

Test(faults, shards_stand_alone_and_merge)
{
    struct run first = RUN("shard-1", "run", SELECTION, "--isolate", "--shard", "1/2");
    struct run second = RUN("shard-2", "run", SELECTION, "--isolate", "--shard", "2/2");
    struct run whole = RUN("merged", "merge", first.folder, second.folder);
    const struct run *const runs[] = {&first, &second, &whole};
    for (size_t i = 0; i < COUNT(runs); i++) {
        assert_status(runs[i], 0);
        assert_as_expected(runs[i]);
        cr_assert_eq(json_array_size(get_member(runs[i]->record, "trials")),
                     runs[i] == &whole ? 2 : 1);
    }
}
