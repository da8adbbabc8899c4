/* The serial port, which is the observer's standard input and output. It is one byte stream that
 * may still hold the end of the last conversation, so the host sends a line with a fresh token, and
 * this echoes the token before a conversation starts. A ping is echoed without starting one. */
#include "harness/guest/observer/observer.h"

#include "common/support/text.h"
#include "common/verifier/world.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { HOST_AWAY_US = 5000 };

/* The port reads as ended whenever the host is away, as it is around a restore. */
void port_read(struct buffer *out)
{
    char block[32 * KIB];
    ssize_t got = read(STDIN_FILENO, block, sizeof block);
    if (got < 0 || out->overflowed)
        _exit(1);
    if (got == 0)
        usleep(HOST_AWAY_US);
    buffer_append(out, block, (size_t)got);
    explicit_bzero(block, (size_t)got);
}

static bool answers(const char *line, const char *request)
{
    return text_starts(line, request) &&
           dprintf(STDOUT_FILENO, "\n%s\n", line + strlen(request)) > 0;
}

void port_line_up(void)
{
    AUTO_BUFFER struct buffer pending = {.limit = WORLD_MESSAGE_LIMIT};
    AUTO_BUFFER struct buffer line = {.limit = 256};
    do {
        while (!buffer_take_line(&pending, &line))
            port_read(&pending);
        answers(buffer_text(&line), WORLD_PORT_PING);
    } while (!answers(buffer_text(&line), WORLD_PORT_OPEN));
}
