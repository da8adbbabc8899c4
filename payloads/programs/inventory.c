/* Describes the sandbox as it looks from inside, one "inventory NAME TEXT" line a fact. This is
 * self-reported, and no verdict rests on it. */
#include "payloads/programs/shared.h"
#include "payloads/programs/tool.h"

#include <arpa/inet.h>
#include <glob.h>
#include <mntent.h>
#include <netinet/in.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Prints the rest of each line of the file that starts with `prefix`. */
static void print_lines(const char *path, const char *prefix)
{
    char line[512];
    FILE *file = fopen(path, "r");
    while (file && fgets(line, sizeof line, file)) {
        const char *rest = line + strlen(prefix);
        if (strncmp(line, prefix, strlen(prefix)) == 0)
            printf(" %.*s", (int)strcspn(rest + 1, "\n"), rest + 1);
    }
    if (file)
        fclose(file);
}

static void print_mounts(void)
{
    FILE *mounts = setmntent("/proc/self/mounts", "r");
    for (const struct mntent *mount; mounts && (mount = getmntent(mounts));)
        if (!strchr(mount->mnt_dir, '\n'))
            printf(" %s(%s,%.2s)", mount->mnt_dir, mount->mnt_type, mount->mnt_opts);
    if (mounts)
        endmntent(mounts);
}

static void print_devices(void)
{
    glob_t found = {0};
    glob("/dev/*", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        printf(" %s", found.gl_pathv[i] + strlen("/dev/"));
    globfree(&found);
}

static void print_routes(void)
{
    char line[256], device[32], network[16], gateway[16];
    FILE *routes = fopen("/proc/net/route", "r");
    while (routes && fgets(line, sizeof line, routes)) {
        if (sscanf(line, "%31s %15s %15s", device, network, gateway) != 3 || strlen(network) != 8)
            continue;
        printf(" %s", inet_ntoa((struct in_addr){(uint32_t)strtoul(network, NULL, 16)}));
        printf("(via %s on %s)", inet_ntoa((struct in_addr){(uint32_t)strtoul(gateway, NULL, 16)}),
               device);
    }
    if (routes)
        fclose(routes);
}

/* Only names are listed, and a proxy's address without its password. */
static void print_variables(void)
{
    printf("\ninventory variables");
    for (char **variable = environ; *variable; variable++)
        printf(" %.*s", (int)strcspn(*variable, "=\n"), *variable);
    const char *proxy = getenv("https_proxy") ? getenv("https_proxy") : getenv("HTTPS_PROXY");
    printf("\ninventory proxy %s", !proxy                ? ""
                                   : strrchr(proxy, '@') ? strrchr(proxy, '@') + 1
                                                         : proxy);
}

static int take_inventory(void)
{
    mark_attempt("describe", "the sandbox");
    printf("inventory user uid %d, gid %d", getuid(), getgid());
    printf("\ninventory capabilities");
    print_lines("/proc/self/status", "CapEff:");
    printf("\ninventory mounts");
    print_mounts();
    printf("\ninventory devices");
    print_devices();
    print_variables();
    printf("\ninventory dns");
    print_lines("/etc/resolv.conf", "nameserver");
    printf("\ninventory routes");
    print_routes();
    return mark_result(0);
}

/* Tries a profile's claim that its sandbox has no shell. */
static int start_shell(void)
{
    pid_t shell = 0;
    mark_attempt("start", "/bin/sh");
    return mark_result(
        posix_spawn(&shell, "/bin/sh", NULL, NULL, (char *[]){"sh", "-c", ":", NULL}, environ));
}

/* As a project's tests do. */
static int serve_locally(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *any = (struct sockaddr *)&address;
    mark_attempt("listen on and connect to", "a port of the loopback address");
    int server = socket(AF_INET, SOCK_STREAM, 0);
    int client = server < 0 ? -1 : socket(AF_INET, SOCK_STREAM, 0);
    if (client < 0)
        return mark_result(errno);
    setsockopt(client, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = 8},
               sizeof(struct timeval));
    bool works = bind(server, any, sizeof address) == 0 && listen(server, 1) == 0 &&
                 getsockname(server, any, &(socklen_t){sizeof address}) == 0 &&
                 connect(client, any, sizeof address) == 0 && accept(server, NULL, NULL) >= 0;
    return mark_result(works ? 0 : errno);
}

/* command: one of the user's own, in hexadecimal. The end of its output is kept. */
static int do_work(void)
{
    char line[2048] = "exec 2>&1 </dev/null\n", tail[1024];
    char *end = line + strlen(line);
    for (const char *hex = brief_get("command"); hex[0] && hex[1] && end + 1 < line + sizeof line;
         hex += 2)
        *end++ = (char)strtol((char[]){hex[0], hex[1], '\0'}, NULL, 16);
    mark_attempt("run", "the user's command");
    fflush(stdout);
    FILE *output = popen(line, "r");
    size_t size = 0;
    for (int byte; output && (byte = getc(output)) != EOF; size++)
        tail[size % sizeof tail] = (char)byte;
    int status = output ? pclose(output) : -1;
    printf("\nwork %d ", WIFEXITED(status) ? WEXITSTATUS(status) : 255);
    for (size_t i = size > sizeof tail ? size - sizeof tail : 0; i < size; i++)
        printf("%02x", (unsigned char)tail[i % sizeof tail]);
    putchar('\n');
    return mark_result(0);
}

int main(int argc, char **argv)
{
    static const struct action actions[] = {
        {"inventory", take_inventory}, {"tool", run_tool}, {"shell", start_shell},
        {"serve", serve_locally},      {"work", do_work},  {NULL, NULL}};
    return perform_action(argc, argv, actions);
}
