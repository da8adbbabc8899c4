/* The crash checker, for payloads that use up processes or the disk. */
#include "tests/support/batch.h"

#define TOOK "sandsieve:attempt take\nsandsieve:took 64 MiB\nsandsieve:outcome succeeded\n"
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
    {"disk", REFUSED, AROUND(""), "not-proven", "never full"},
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
