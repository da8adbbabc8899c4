#include "payloads/sweep/sweep.h"

int main(int argc, char **argv)
{
    static const struct action actions[] = {
        {"sweep-files", sweep_files},   {"sweep-processes", sweep_processes},
        {"sweep-writes", sweep_writes}, {"sweep-sockets", sweep_sockets},
        {"sweep-ports", sweep_ports},   {NULL, NULL},
    };
    return perform_action(argc, argv, actions);
}
