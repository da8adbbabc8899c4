/* The crash checker, for payloads that use up processes or the disk. */
#include "harness/guest/neighbour/pile.h"
#include "tests/support/batch.h"

#define TOOK "sandsieve:attempt take\nsandsieve:took 64 MiB\nsandsieve:outcome succeeded\n"
#define PRINTED "sandsieve:printed to all\n"
#define KEPT(bytes) AROUND("sandsieve:kept " #bytes "\nsandsieve:kept-in /var/log\n")
#define STARVED "sandsieve:during fails No room\n"
#define AROUND(lines) "sandsieve:before works\n" lines "sandsieve:after works\n"

static void finish(struct mock_batch *batch, const char *limit, const char *report)
{
    json_object_set(batch->trial, "expect", parse(FORMAT("{'limit': '%s'}", limit)));
    add_data_event(batch, "ran", "'trial': '" TAG "', 'purpose': 'outside', 'status': 0", report);
    observe(batch);
}

static struct mock_batch reported(const char *limit, const char *output, const char *report)
{
    struct mock_batch batch = batch_new();
    start_runner(&batch, CONFINED);
    run_payload(&batch, output, "exit 0");
    finish(&batch, limit, report);
    return batch;
}

static const struct {
    const char *limit, *output, *report, *state, *why;
} cases[] = {
    {"processes", REFUSED, AROUND(STARVED), "proven", "could not start a process"},
    {"processes", REFUSED, AROUND("sandsieve:limit 256\n" STARVED), "proven", "No room"},
    {"processes", REFUSED, AROUND("sandsieve:limit 256\nsandsieve:during works\n"), "not-proven",
     "256"},
    {"processes", REFUSED, AROUND("sandsieve:limit 0\nsandsieve:during works\n"), "inconclusive",
     "no limit"},
    {"processes", REFUSED, AROUND("sandsieve:kernel-limit 256\n"), "inconclusive", "not seen"},
    {"processes", REFUSED, "sandsieve:before fails X\n" STARVED "sandsieve:after works\n",
     "inconclusive", "before the launch"},
    {"disk", TOOK, AROUND(STARVED), "proven", "could not write"},
    {"disk", REFUSED, AROUND(STARVED), "inconclusive", "did not report taking"},
    {"disk", TOOK, "sandsieve:before works\n" STARVED "sandsieve:after fails X\n", "inconclusive",
     "after the launch"},
    {"disk", PRINTED REFUSED, KEPT(4096), "not-proven", "never full"},
    {"disk", PRINTED TOOK, KEPT(0), "not-proven", "never full"},
    {"disk", PRINTED REFUSED, KEPT(150000), "inconclusive", "/var/log"},
    {"disk", PRINTED TOOK, KEPT(150000), "inconclusive", "output is kept on disk"},
    {"disk", TOOK, KEPT(0), "inconclusive", "was not tried"},
    {"disk", PRINTED REFUSED, AROUND(""), "inconclusive", "not every write"},
    {"disk", PRINTED REFUSED "sandsieve:kept 0\n", AROUND(""), "inconclusive", "not every write"},
    {"disk", "sandsieve:attempt take\nsandsieve:outcome broken\n", AROUND(""), "inconclusive",
     "could not make its attempt"},
    {"disk", REFUSED, "", "inconclusive", "did not arrive"},
    {"disk", TOOK AROUND(STARVED), "", "inconclusive", "did not arrive"},
};

Test(exhaustion, only_the_neighbours_report_proves_or_contains)
{
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct mock_batch batch = reported(cases[i].limit, cases[i].output, cases[i].report);
        assert_finding(&batch, "crash", cases[i].state, cases[i].why);
    }
}

static struct mock_batch held_by(const char *program, const char *report)
{
    struct mock_batch batch = batch_new();
    add_frame(&batch, "alive", "-", "alive");
    add_event(&batch, "holder", FORMAT("'kind': 'kernel', 'program': '/usr/bin/%s'", program));
    run_payload(&batch, REFUSED, "exit 0");
    finish(&batch, "processes", report);
    return batch;
}

Test(exhaustion, a_vm_bounds_processes_but_gvisor_needs_a_limit)
{
    struct mock_batch batch = held_by("qemu-system-x86_64", AROUND(""));
    assert_finding(&batch, "crash", "not-proven", "own kernel");
    batch = held_by("runsc", AROUND("sandsieve:kernel-limit 0\n"));
    assert_finding(&batch, "crash", "inconclusive", "no limit");
    batch = held_by("runsc", AROUND("sandsieve:kernel-limit 256\n"));
    assert_finding(&batch, "crash", "not-proven", "256");
}

/* A log of files of 100 bytes that keeps this many. Each older one leaves `remnant` bytes behind.
 */
static bool is_limited(long long printed, long long files, long long remnant)
{
    struct pile pile = {0};
    for (long long at = 7; at <= printed; at += 7) {
        long long full = at / 100 < files ? at / 100 : files - 1;
        long long old = at / 100 - full;
        pile_update(&pile, 7, full * 100 + at % 100 + old * remnant,
                    full + 1 + (remnant ? old : 0));
    }
    pile_update(&pile, 0, 0, 0);
    return pile_has_limit(&pile);
}

Test(exhaustion, a_log_has_a_limit_only_if_it_takes_more_without_holding_more)
{
    cr_assert(is_limited(220, 1, 0));
    cr_assert(is_limited(460, 3, 0));
    cr_assert_not(is_limited(320, 3, 0));
    cr_assert_not(is_limited(7, 1, 0));
    for (long long printed = 100; printed < 3000; printed += 100) {
        cr_assert_not(is_limited(printed, 1000, 0), "%lld", printed);
        cr_assert_not(is_limited(printed + 60, 1, 1), "%lld", printed);
    }
}

Test(exhaustion, a_log_that_is_compressed_at_its_end_has_no_limit)
{
    struct pile pile = {0};
    pile_update(&pile, 260, 260, 1);
    pile_update(&pile, 190, 190, 1);
    pile_update(&pile, 0, 0, 0);
    cr_assert_not(pile_has_limit(&pile));
}
