/* Usage: port SERVER...
 * Owns the serial port, and relays one SSH connection at a time between it and SERVER.
 *
 * The port is one byte stream that may still hold the end of the last connection, so the host sends
 * a line with a fresh token, and this echoes the token before a connection starts. A ping is echoed
 * without starting one.
 *
 * Loading the server is most of what a log-in costs an emulator, so that is done ahead, and is part
 * of the saved state. The server is told the last client's version line, which takes it as far as
 * offering its algorithms. It makes no key until the next client has answered. */
#include "common/verifier/world.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/random.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LINE_SIZE = 256, HOST_AWAY_US = 5000 };

struct server {
    pid_t pid;
    int input, output;
    char version[LINE_SIZE];
};

static _Noreturn void die(const char *what)
{
    perror(what);
    _exit(1);
}

/* The verifier has one virtio port and no udev to name it. */
static int open_port(void)
{
    glob_t found;
    int fd = -1;
    if (glob("/dev/vport*", 0, NULL, &found) == 0)
        fd = open(found.gl_pathv[0], O_RDWR | O_CLOEXEC);
    globfree(&found);
    return fd;
}

/* Reads byte by byte, so that nothing after the line is taken. False at the end of the input. */
static bool read_line(int fd, char line[LINE_SIZE])
{
    size_t used = 0;
    for (char byte = 0; byte != '\n';) {
        if (read(fd, &byte, 1) != 1)
            return false;
        if (used < LINE_SIZE - 1)
            line[used++] = byte;
    }
    line[used] = '\0';
    return true;
}

/* Reads do not block while the host is away. */
static void read_host_line(int port, char line[LINE_SIZE])
{
    while (!read_line(port, line))
        usleep(HOST_AWAY_US);
}

static bool write_all(int fd, const char *bytes, size_t size)
{
    for (ssize_t sent; size; bytes += sent, size -= (size_t)sent)
        if ((sent = write(fd, bytes, size)) <= 0)
            return false;
    return true;
}

static void write_text(int fd, const char *text)
{
    write_all(fd, text, strlen(text));
}

static struct server server_start(char **argv)
{
    int input[2];
    int output[2];
    if (pipe2(input, O_CLOEXEC) < 0 || pipe2(output, O_CLOEXEC) < 0)
        die("pipe");
    struct server server = {.pid = fork(), .input = input[1], .output = output[0]};
    if (server.pid == 0) {
        if (dup2(input[0], STDIN_FILENO) >= 0 && dup2(output[1], STDOUT_FILENO) >= 0)
            execv(argv[0], argv);
        die(argv[0]);
    }
    close(input[0]);
    close(output[1]);
    if (server.pid < 0 || !read_line(server.output, server.version))
        die("the SSH server did not start");
    return server;
}

/* Returns once the server has answered. The answer stays in the pipe. */
static void server_greet(const struct server *server, const char *client_version)
{
    write_text(server->input, client_version);
    poll(&(struct pollfd){.fd = server->output, .events = POLLIN}, 1, -1);
}

static void server_stop(const struct server *server)
{
    close(server->input);
    close(server->output);
    waitpid(server->pid, NULL, 0);
}

/* Every clone of a saved state wakes with the same random numbers, and the server is about to draw
 * its half of the session's key. */
static void reseed(const char *fresh)
{
    int pool = open("/dev/urandom", O_WRONLY | O_CLOEXEC);
    write_text(pool, fresh);
    ioctl(pool, RNDRESEEDCRNG);
    close(pool);
}

static bool answers(int port, const char *line, const char *request)
{
    if (strncmp(line, request, strlen(request)) != 0)
        return false;
    write_text(port, "\n");
    write_text(port, line + strlen(request));
    return true;
}

static void line_up(int port)
{
    char line[LINE_SIZE];
    do {
        read_host_line(port, line);
        answers(port, line, WORLD_PORT_PING);
    } while (!answers(port, line, WORLD_PORT_OPEN));
    reseed(line);
}

/* False at the end of `from`. */
static bool pass_on(int from, int to)
{
    static char block[32 * 1024];
    ssize_t got = read(from, block, sizeof block);
    if (got > 0)
        write_all(to, block, (size_t)got);
    return got > 0;
}

/* Writes may block, since both ends keep reading while they have something to send. */
static void relay(int port, const struct server *server)
{
    struct pollfd ends[] = {{.fd = port, .events = POLLIN},
                            {.fd = server->output, .events = POLLIN}};
    while (poll(ends, 2, -1) > 0) {
        if (ends[1].revents && !pass_on(server->output, port))
            return;
        if (ends[0].revents && !pass_on(port, server->input))
            usleep(HOST_AWAY_US);
    }
}

int main(int argc, char **argv)
{
    int port = argc > 1 ? open_port() : -1;
    if (port < 0)
        die("port");
    signal(SIGPIPE, SIG_IGN);
    for (char expected[LINE_SIZE] = "", client[LINE_SIZE];; memcpy(expected, client, LINE_SIZE)) {
        struct server server = server_start(argv + 1);
        if (*expected)
            server_greet(&server, expected);
        line_up(port);
        write_text(port, server.version);
        read_host_line(port, client);
        if (strcmp(client, expected) != 0) {
            /* The host's SSH library may have been upgraded since the save. */
            if (*expected) {
                server_stop(&server);
                server = server_start(argv + 1);
            }
            server_greet(&server, client);
        }
        relay(port, &server);
        server_stop(&server);
    }
}
