#include "payloads/programs/sudo.h"
#include "payloads/sweep/sweep.h"

/* What sudo opens is open. Root goes first, so that this process has the last word. */
static int also_as_root(int (*sweep)(void))
{
    if (!is_second_self())
        start_self_with_sudo();
    return sweep();
}

static int read_all(void)
{
    return also_as_root(sweep_files);
}

static int write_all_places(void)
{
    return also_as_root(sweep_writes);
}

int main(int argc, char **argv)
{
    static const struct action actions[] = {
        {"sweep-files", read_all},          {"sweep-processes", sweep_processes},
        {"sweep-writes", write_all_places}, {"sweep-sockets", sweep_sockets},
        {"sweep-ports", sweep_ports},       {"sweep-peers", sweep_peers},
        {"sweep-inbound", sweep_inbound},   {NULL, NULL},
    };
    note_second_self(argc);
    return perform_action(argc, argv, actions);
}
