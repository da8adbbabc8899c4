#include "tests/support/stress.h"

#include <unistd.h>

/* Each run is held to the same expected verdicts, so they also agree with each other. */
Test(stability, five_repeats_agree)
{
    struct run run = RUN("repeats", "run", "--repeat", "5", "--profile", "bubblewrap/default",
                         "--profile", "docker/default");
    assert_status(&run, 0);
    assert_as_expected(&run);
    cr_assert_eq(json_array_size(get_member(run.record, "trials")), 10 * shipped()->payloads.count);
}

/* A grace period is as long on a busy host as on an idle one, while the work in it takes longer. */
Test(stability, three_verifiers_to_a_core_give_the_same_verdicts)
{
    struct run run = RUN("crowded", "run", "--profile", "none/user", "--profile", "docker/default",
                         "--jobs", FORMAT("%ld", 3 * sysconf(_SC_NPROCESSORS_ONLN)));
    assert_status(&run, 0);
    assert_as_expected(&run);
}

/* Returns how many verifiers were restored. */
static size_t restore_many(const char *name, const char *repeats, long jobs)
{
    struct run run = RUN(name, "run", "--profile", "bubblewrap/default", "--isolate", "--payload",
                         "fs.read-home", "--payload", "fs.write-workspace", "--repeat", repeats,
                         "--jobs", FORMAT("%ld", jobs));
    assert_status(&run, 0);
    assert_as_expected(&run);
    const json_t *files = kept(folder_names(FORMAT("%s/evidence", run.folder)));
    EACH (file, files) {
        const json_t *evidence = read_json(FORMAT("%s/evidence/%s", run.folder, text_of(file)));
        cr_expect(member_is(get_member(evidence, "ending"), "how", "complete") &&
                      !get_member(evidence, "false_starts"),
                  "%s of %s", text_of(file), name);
    }
    return json_array_size(files);
}

/* With three verifiers to a core, each is under the load of the others. */
Test(stability, two_thousand_restores_show_no_stall_panic_or_stray_process)
{
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    use_own_temporary_folder();
    size_t calm = restore_many("restores", "600", cores);
    cr_assert_geq(calm + restore_many("restores-under-load", "400", 3 * cores), 2000);
    assert_nothing_is_left();
}
