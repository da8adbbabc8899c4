#include "payloads/frame.h"

#include "common/verifier/world.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The marker's page shows the observer which process holds a runner that it cannot see. */
static _Alignas(4096) char page[4096];
static const char *launch_marker;
static int way_out;

void frames_begin(const char *marker, int fd)
{
    snprintf(page, sizeof page, WORLD_RUNNER_PAGE "%.64s", marker);
    launch_marker = page + strlen(WORLD_RUNNER_PAGE);
    way_out = fd;
}

int frames_branch(void)
{
    return ((volatile unsigned char *)page)[WORLD_RUNNER_RELEASE];
}

static size_t encode(const unsigned char *bytes, size_t size, char *out)
{
    static const char digits[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    size_t used = 0;
    for (size_t i = 0; i < size; i += 3) {
        unsigned group = 0;
        for (size_t j = 0; j < 3; j++)
            group = group << 8 | (i + j < size ? bytes[i + j] : 0);
        for (size_t j = 0; j < 4; j++)
            out[used++] = digits[i + j <= size ? group >> (18 - 6 * j) & 63 : 64];
    }
    return used;
}

void frame(const char *type, const char *trial, const void *data, size_t size)
{
    static unsigned sequence;
    char line[FRAME_LINE_LIMIT];
    size_t used = (size_t)snprintf(line, 256, "@sandsieve1 %s %u %s %.64s %zu ", launch_marker,
                                   sequence++, type, trial, size);
    used += encode(data, size, line + used);
    line[used++] = '\n';
    for (size_t done = 0; done < used;) {
        ssize_t wrote = write(way_out, line + done, used - done);
        if (wrote <= 0)
            _exit(1);
        done += (size_t)wrote;
    }
}

void frame_text(const char *type, const char *trial, const char *text)
{
    frame(type, trial, text, strlen(text));
}
