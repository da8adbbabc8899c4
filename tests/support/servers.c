#include "tests/support/servers.h"

#include "common/support/clock.h"

#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

enum { PATIENCE_MS = 600000, POLL_MS = 250 };

static pid_t servers[8];
static size_t server_count;

static void assert_servers_run(void)
{
    for (size_t i = 0; i < server_count; i++) {
        siginfo_t info = {0};
        waitid(P_PID, servers[i], &info, WEXITED | WNOHANG | WNOWAIT);
        if (!info.si_pid)
            continue;
        pid_t ended = servers[i];
        servers[i] = servers[--server_count];
        struct outcome outcome = finish_command(ended);
        cr_assert_fail("a server ended with status %d:\n%s%s", outcome.status, outcome.out,
                       outcome.err);
    }
}

void wait_for_command(const char *command)
{
    for (long long deadline = now_ms() + PATIENCE_MS;; poll(NULL, 0, POLL_MS)) {
        struct outcome outcome = COMMAND("sh", "-c", command);
        if (outcome.status == 0)
            return;
        assert_servers_run();
        cr_assert(outcome.status != 127 && now_ms() < deadline, "`%s` does not succeed:\n%s%s",
                  command, outcome.out, outcome.err);
    }
}

void start_server(const char *is_ready, const char *const *argv)
{
    cr_assert(server_count < COUNT(servers));
    servers[server_count++] = start_command(argv);
    wait_for_command(is_ready);
}

void stop_servers(void)
{
    while (server_count) {
        kill(servers[--server_count], SIGTERM);
        waitpid(servers[server_count], NULL, 0);
    }
}

int free_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    AUTO_CLOSE int probe = socket(AF_INET, SOCK_STREAM, 0);
    cr_assert(bind(probe, (struct sockaddr *)&address, size) == 0 &&
              getsockname(probe, (struct sockaddr *)&address, &size) == 0);
    return ntohs(address.sin_port);
}
