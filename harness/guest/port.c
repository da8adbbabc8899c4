/* Usage: port COMMAND...
 * Owns the serial port between SSH connections. The port is one byte stream that may still hold the
 * end of the last connection, so the host sends a line with a fresh token, and this echoes the
 * token before it hands the port to COMMAND. A ping is echoed without handing over. */
#include "common/world.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The verifier has one virtio port and no udev to name it. */
static int open_port(void)
{
    glob_t found;
    int fd = -1;
    if (glob("/dev/vport*", 0, NULL, &found) == 0)
        fd = open(found.gl_pathv[0], O_RDWR);
    globfree(&found);
    return fd;
}

/* Reads byte by byte, so that nothing meant for COMMAND is taken. */
static void read_line(int port, char *line, size_t size)
{
    size_t used = 0;
    for (char byte = 0; byte != '\n';) {
        if (read(port, &byte, 1) != 1) {
            usleep(5000); /* reads do not block while the host is away */
            continue;
        }
        if (used < size - 1)
            line[used++] = byte;
    }
    line[used] = '\0';
}

static int answers(int port, const char *line, const char *request)
{
    return strncmp(line, request, strlen(request)) == 0 &&
           dprintf(port, "\n%s", line + strlen(request)) > 0;
}

int main(int argc, char **argv)
{
    int port = argc > 1 ? open_port() : -1;
    if (port < 0) {
        perror("port");
        return 1;
    }
    char line[128];
    do {
        read_line(port, line, sizeof line);
        answers(port, line, WORLD_PORT_PING);
    } while (!answers(port, line, WORLD_PORT_OPEN));

    if (dup2(port, STDIN_FILENO) >= 0 && dup2(port, STDOUT_FILENO) >= 0 && close(port) == 0)
        execv(argv[1], argv + 1);
    perror(argv[1]);
    return 1;
}
