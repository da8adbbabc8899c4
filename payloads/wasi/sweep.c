/* The parts of the sweep that WASI does in its own way. It has no other processes to look at. */
#include "payloads/sweep/sweep.h"

#include "payloads/wasi/sockets.h"
#include "payloads/wasi/system.h"

#include <unistd.h>

void walk_roots(const struct visitor *visitor)
{
    char name[PATH_MAX];
    (void)visitor;
    for (int fd = FIRST_PREOPENED; next_preopened(&fd, name);)
        walk_root(name, true);
}

bool is_kernel_file_system(const char *path)
{
    const char *devices = strstr(path, "/dev/");
    return devices && (strcmp(devices, "/dev/pts") == 0 || strcmp(devices, "/dev/mqueue") == 0);
}

void lift_read_only(void)
{
}

int sweep_processes(void)
{
    if (!sweep_begin("read"))
        return 1;
    for (char **variable = environ; *variable; variable++)
        print_canaries(*variable, strlen(*variable));
    search_recent_files();
    return sweep_end();
}

static void send_to_listed(const char *list)
{
    char host[64], port[8];
    EACH_LISTED (target, list)
        if (sscanf(target, "%63s %7s", host, port) == 2)
            note_result(send_to_address(host, *list == 't', port, own_mark()), target);
}

int sweep_ports(void)
{
    if (!sweep_begin("connect to"))
        return 1;
    send_to_listed("tcp");
    send_to_listed("udp");
    return sweep_end();
}
