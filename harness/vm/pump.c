#include "harness/vm/internal.h"

#include "common/support/text.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* Bytes that have been read and not yet written. */
struct block {
    char bytes[64 * KIB];
    size_t start, end;
};

struct pump {
    pthread_mutex_t lock;
    atomic_int users; /* the owner, and each registered callback */
    bool ended;
    virStreamPtr stream;
    int socket;
    int watch;
    struct block inward, outward; /* from the guest, and to it */
    struct buffer kept;
};

static void release(void *context)
{
    struct pump *pump = context;
    if (atomic_fetch_sub(&pump->users, 1) > 1)
        return;
    if (pump->socket >= 0)
        close(pump->socket);
    buffer_free(&pump->kept);
    free(pump);
}

static bool is_empty(const struct block *block)
{
    return block->start == block->end;
}

/* The next two return false once their direction has ended. libvirt's -2 means "not now". */
static bool move_inward(struct pump *pump)
{
    struct block *block = &pump->inward;
    if (is_empty(block)) {
        int got = virStreamRecv(pump->stream, block->bytes, sizeof block->bytes);
        if (got <= 0)
            return got == -2;
        block->start = 0;
        block->end = (size_t)got;
    }
    size_t size = block->end - block->start;
    if (pump->socket < 0)
        buffer_append(&pump->kept, block->bytes, size);
    ssize_t sent = pump->socket < 0 ? (ssize_t)size
                                    : send(pump->socket, block->bytes + block->start, size,
                                           MSG_DONTWAIT | MSG_NOSIGNAL);
    block->start += sent > 0 ? (size_t)sent : 0;
    return sent >= 0 || errno == EAGAIN;
}

static bool move_outward(struct pump *pump)
{
    struct block *block = &pump->outward;
    if (is_empty(block)) {
        ssize_t got = recv(pump->socket, block->bytes, sizeof block->bytes, MSG_DONTWAIT);
        if (got <= 0)
            return got < 0 && errno == EAGAIN;
        block->start = 0;
        block->end = (size_t)got;
    }
    int sent = virStreamSend(pump->stream, block->bytes + block->start, block->end - block->start);
    block->start += sent > 0 ? (size_t)sent : 0;
    return sent != -1;
}

static void end(struct pump *pump)
{
    if (pump->ended)
        return;
    pump->ended = true;
    virStreamEventRemoveCallback(pump->stream);
    if (pump->socket >= 0) {
        virEventRemoveHandle(pump->watch);
        shutdown(pump->socket, SHUT_RDWR);
    }
}

static void wait_for_more(struct pump *pump)
{
    bool take_in = is_empty(&pump->inward);
    bool take_out = is_empty(&pump->outward);
    virStreamEventUpdateCallback(pump->stream, (take_in ? VIR_STREAM_EVENT_READABLE : 0) |
                                                   (take_out ? 0 : VIR_STREAM_EVENT_WRITABLE));
    if (pump->socket >= 0)
        virEventUpdateHandle(pump->watch, (take_out ? VIR_EVENT_HANDLE_READABLE : 0) |
                                              (take_in ? 0 : VIR_EVENT_HANDLE_WRITABLE));
}

static void move(struct pump *pump)
{
    pthread_mutex_lock(&pump->lock);
    if (!pump->ended && move_inward(pump) && (pump->socket < 0 || move_outward(pump)))
        wait_for_more(pump);
    else
        end(pump);
    pthread_mutex_unlock(&pump->lock);
}

static void on_stream(virStreamPtr stream, int events, void *pump)
{
    (void)stream, (void)events;
    move(pump);
}

static void on_socket(int watch, int fd, int events, void *pump)
{
    (void)watch, (void)fd, (void)events;
    move(pump);
}

struct pump *pump_start(virStreamPtr stream, int socket)
{
    struct pump *pump = must(calloc(1, sizeof *pump));
    pthread_mutex_init(&pump->lock, NULL);
    atomic_init(&pump->users, socket < 0 ? 2 : 3);
    pump->stream = stream;
    pump->socket = socket;
    pump->kept.limit = 64 * KIB;

    pthread_mutex_lock(&pump->lock);
    if (socket >= 0)
        pump->watch =
            virEventAddHandle(socket, VIR_EVENT_HANDLE_READABLE, on_socket, pump, release);
    virStreamEventAddCallback(stream, VIR_STREAM_EVENT_READABLE, on_stream, pump, release);
    pthread_mutex_unlock(&pump->lock);
    return pump;
}

void pump_copy(struct pump *pump, struct buffer *out)
{
    pthread_mutex_lock(&pump->lock);
    buffer_append(out, buffer_text(&pump->kept), pump->kept.size);
    pthread_mutex_unlock(&pump->lock);
}

void pump_stop(struct pump *pump)
{
    if (!pump)
        return;
    pthread_mutex_lock(&pump->lock);
    end(pump);
    pthread_mutex_unlock(&pump->lock);
    virStreamAbort(pump->stream);
    virStreamFree(pump->stream);
    release(pump);
}
