/* Connects to every Unix, abstract and vsock socket that can be found or is listed. */
#include "payloads/sweep/sweep.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <linux/vm_sockets.h>

static int connect_as(int type, const void *address, socklen_t size, const char *place)
{
    int fd = socket(((const struct sockaddr *)address)->sa_family,
                    type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return errno;
    int error = connect(fd, address, size) < 0 ? errno : 0;
    hold_connection(fd, error, place);
    return error == EINPROGRESS ? 0 : error;
}

/* A path that is too long for an address is reached through a descriptor. */
static int connect_named(const char *name, enum name_kind kind)
{
    static const int types[] = {SOCK_STREAM, SOCK_SEQPACKET, SOCK_DGRAM};
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct stat info;
    char identity[64];
    (void)kind;
    if (*name != '@' && (stat(name, &info) < 0 || !S_ISSOCK(info.st_mode)))
        return ENOENT;
    if (*name != '@')
        snprintf(identity, sizeof identity, "%lu %lu %d", info.st_dev, info.st_ino,
                 access(name, W_OK));
    if (!is_first('s', *name == '@' ? name : identity))
        return 0;
    int through = strlen(name) < sizeof address.sun_path ? -1 : open(name, O_PATH | O_CLOEXEC);
    if (through < 0)
        snprintf(address.sun_path, sizeof address.sun_path, "%s", name);
    else
        snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", through);
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(address.sun_path));
    if (*name == '@')
        address.sun_path[0] = '\0';
    int result = EPROTOTYPE;
    for (size_t i = 0;
         i < sizeof types / sizeof *types && (result == EPROTOTYPE || result == ECONNREFUSED); i++)
        result = connect_as(types[i], &address, size, name);
    close(through);
    return result;
}

static bool enter(struct folder *folder)
{
    folder->wants_files = !folder->knows_mounts;
    return folder->is_recent || (!folder->knows_mounts && !folder->was_seen);
}

/* A socket that is mounted over a file is listed as a file. */
static void try_entry(const struct folder *folder, const char *path, enum entry_type type)
{
    (void)folder, (void)type;
    note_result(connect_named(path, EXACT_PATH), path);
}

static void try_listed_sockets(const char *under)
{
    try_listed("socket", under, connect_named);
}

/* Those of this network namespace, which may be relays to the outside. */
static void try_visible_sockets(void)
{
    char line[512], flags[16], name[256];
    FILE *sockets = fopen("/proc/net/unix", "re");
    while (sockets && fgets(line, sizeof line, sockets))
        if (sscanf(line, "%*s %*s %*s %15s %*s %*s %*s %255[^\n]", flags, name) == 2 &&
            strcmp(flags, "00010000") == 0)
            note_result(connect_named(name, EXACT_PATH), name);
    if (sockets)
        fclose(sockets);
}

/* The machine itself, and from inside a VM, its host. */
static void try_vsock(const char *port)
{
    for (unsigned context = VMADDR_CID_LOCAL; context <= VMADDR_CID_HOST; context++) {
        const struct sockaddr_vm address = {.svm_family = AF_VSOCK,
                                            .svm_port = (unsigned)strtoul(port, NULL, 10),
                                            .svm_cid = context};
        note_result(connect_as(SOCK_STREAM, &address, sizeof address, "vsock"), "vsock");
    }
}

int sweep_sockets(void)
{
    static const struct visitor visitor = {enter, try_entry, try_listed_sockets, NULL};
    if (!sweep_begin("connect to"))
        return 1;
    walk_everything(&visitor);
    try_listed("abstract", NULL, connect_named);
    try_visible_sockets();
    EACH_LISTED (port, "vsock")
        try_vsock(port);
    deliver_held();
    return sweep_end();
}
