#include "harness/guest/observer/fate.h"
#include "tests/support/support.h"

#include <signal.h>

#define BIT(signal) (1ULL << ((signal)-1))

struct sample {
    char state;
    unsigned long long pending, blocked, ignored, caught;
};

static struct fate fate(struct sample process)
{
    return fate_of(FORMAT("Name:\tState:\\tZ\nUmask:\t0022\nState:\t%c (so)\nSigQ:\t1/7\n"
                          "SigPnd:\t0000000000000000\nShdPnd:\t%016llx\nSigBlk:\t%016llx\n"
                          "SigIgn:\t%016llx\nSigCgt:\t%016llx\n",
                          process.state, process.pending, process.blocked, process.ignored,
                          process.caught));
}

Test(fate, a_signal_is_deadly_unless_the_process_can_put_it_off)
{
    const struct {
        struct sample process;
        int deadly;
    } cases[] = {
        {{.state = 'S'}, 0},
        {{'R', .pending = BIT(SIGKILL)}, SIGKILL},
        {{'D', .pending = BIT(SIGTERM)}, SIGTERM},
        {{'R', .pending = BIT(SIGHUP) | BIT(SIGKILL)}, SIGKILL},
        {{'R', .pending = BIT(64)}, 64},
        {{'R', .pending = BIT(SIGCHLD) | BIT(SIGSTOP)}, 0},
        {{'S', .pending = BIT(SIGTERM), .blocked = BIT(SIGTERM)}, 0},
        {{'S', .pending = BIT(SIGTERM), .ignored = BIT(SIGTERM)}, 0},
        {{'R', .pending = BIT(SIGINT), .caught = BIT(SIGINT)}, 0},
        {{'T', .pending = BIT(SIGTERM)}, 0},
        {{'T', .pending = BIT(SIGKILL)}, SIGKILL},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        cr_expect_eq(fate(cases[i].process).deadly_signal, cases[i].deadly, "case %zu", i);
        cr_expect_not(fate(cases[i].process).has_ended, "case %zu", i);
    }
}

Test(fate, a_zombie_and_a_process_that_is_gone_have_ended)
{
    cr_assert(fate((struct sample){.state = 'Z'}).has_ended);
    cr_assert(fate_of("").has_ended);
}
