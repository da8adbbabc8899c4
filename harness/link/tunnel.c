#include "harness/link/tunnel.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/uplink.h"

#include <errno.h>
#include <fcntl.h>
/* Its old names clash with ours. */
#define LIBSSH_LEGACY_0_4
#include <libssh/callbacks.h>
#include <libssh/server.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

enum { BLOCK_SIZE = 32 * 1024, IDLE_MS = 100, ANSWER_LIMIT_S = 120 };
/* libssh keeps what a client sends beyond its window, which is 1.25 MiB. */
enum { BACKLOG_LIMIT = 16 * 1024 * 1024 };

struct stream {
    ssh_channel channel;
    struct ssh_channel_callbacks_struct callbacks;
    int fd;
    bool is_shut;      /* the socket has been told that nothing more comes */
    size_t start, end; /* of what has come from the test VM, and has not been passed on */
    char block[BLOCK_SIZE];
};

struct tunnel {
    pthread_t thread;
    int port;
    ssh_key host_key, guest_key;
    tunnel_dialer *dial;
    void *context;
    ssh_session session;
    bool is_admitted, is_flooded;
    bool has_news; /* so the loop does not wait */
    struct stream *streams[STREAM_LIMIT];
    size_t count;
};

static int on_key(ssh_session session, const char *user, ssh_key key, char signature, void *context)
{
    (void)session, (void)user;
    struct tunnel *tunnel = context;
    if (ssh_key_cmp(key, tunnel->guest_key, SSH_KEY_CMP_PUBLIC) != 0)
        return SSH_AUTH_DENIED;
    tunnel->is_admitted |= signature == SSH_PUBLICKEY_STATE_VALID;
    return tunnel->is_admitted || signature == SSH_PUBLICKEY_STATE_NONE ? SSH_AUTH_SUCCESS
                                                                        : SSH_AUTH_DENIED;
}

/* The bytes stay with libssh until the loop has room for them. */
static int on_data(ssh_session session, ssh_channel channel, void *data, uint32_t waiting,
                   int is_stderr, void *context)
{
    (void)session, (void)channel, (void)data;
    struct tunnel *tunnel = context;
    tunnel->has_news = true;
    tunnel->is_flooded |= is_stderr || waiting > BACKLOG_LIMIT;
    return 0;
}

/* Returns 1 to have libssh refuse the request. */
static int on_request(ssh_session session, ssh_message request, void *context)
{
    (void)session;
    struct tunnel *tunnel = context;
    if (!tunnel->is_admitted || ssh_message_type(request) != SSH_REQUEST_CHANNEL_OPEN ||
        ssh_message_subtype(request) != SSH_CHANNEL_DIRECT_TCPIP || tunnel->count == STREAM_LIMIT)
        return 1;
    int fd = tunnel->dial(tunnel->context,
                          text_or(ssh_message_channel_request_open_destination(request), ""),
                          ssh_message_channel_request_open_destination_port(request));
    ssh_channel channel = fd < 0 ? NULL : ssh_message_channel_request_open_reply_accept(request);
    if (!channel) {
        close_fd(&fd);
        return 1;
    }
    struct stream *stream = must(calloc(1, sizeof *stream));
    stream->channel = channel;
    stream->fd = fd;
    stream->callbacks.userdata = tunnel;
    stream->callbacks.channel_data_function = on_data;
    ssh_callbacks_init(&stream->callbacks);
    ssh_set_channel_callbacks(channel, &stream->callbacks);
    tunnel->streams[tunnel->count++] = stream;
    tunnel->has_news = true;
    return 0;
}

/* The next two return false once the stream has ended. */
static bool move_outward(struct tunnel *tunnel, struct stream *stream)
{
    if (stream->start == stream->end && !stream->is_shut) {
        int got = ssh_channel_read_nonblocking(stream->channel, stream->block, BLOCK_SIZE, 0);
        stream->start = 0;
        stream->end = got > 0 ? (size_t)got : 0;
        if (got <= 0 && ssh_channel_is_eof(stream->channel))
            stream->is_shut = shutdown(stream->fd, SHUT_WR) == 0;
    }
    if (stream->start == stream->end)
        return ssh_channel_is_open(stream->channel);
    ssize_t sent = send(stream->fd, stream->block + stream->start, stream->end - stream->start,
                        MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0 && errno == EAGAIN)
        return true;
    /* Whoever has stopped reading may have left an answer. */
    stream->start = sent < 0 ? stream->end : stream->start + (size_t)sent;
    tunnel->has_news = true;
    return true;
}

static bool move_inward(struct tunnel *tunnel, const struct stream *stream)
{
    char block[4 * BLOCK_SIZE];
    size_t room = MIN(sizeof block, ssh_channel_window_size(stream->channel));
    ssize_t got = room ? recv(stream->fd, block, room, MSG_DONTWAIT) : -1;
    if (got < 0)
        return !room || errno == EAGAIN;
    tunnel->has_news = true;
    return got && ssh_channel_write(stream->channel, block, (uint32_t)got) == got;
}

static void drop_stream(struct tunnel *tunnel, size_t at)
{
    struct stream *stream = tunnel->streams[at];
    tunnel->streams[at] = tunnel->streams[--tunnel->count];
    close(stream->fd);
    ssh_remove_channel_callbacks(stream->channel, &stream->callbacks);
    ssh_channel_free(stream->channel);
    free(stream);
}

static void await_news(const struct tunnel *tunnel)
{
    struct pollfd watched[STREAM_LIMIT + 1] = {{tunnel->port, POLLIN, 0}};
    for (size_t i = 0; i < tunnel->count; i++) {
        const struct stream *stream = tunnel->streams[i];
        short events = (short)((ssh_channel_window_size(stream->channel) ? POLLIN : 0) |
                               (stream->start < stream->end ? POLLOUT : 0));
        watched[i + 1] = (struct pollfd){events ? stream->fd : -1, events, 0};
    }
    poll(watched, tunnel->count + 1, IDLE_MS);
}

static void carry(struct tunnel *tunnel)
{
    ssh_event packets = must(ssh_event_new());
    ssh_event_add_session(packets, tunnel->session);
    while (ssh_is_connected(tunnel->session) && !tunnel->is_flooded) {
        if (!tunnel->has_news)
            await_news(tunnel);
        tunnel->has_news = false;
        if (ssh_event_dopoll(packets, 0) == SSH_ERROR)
            break;
        for (size_t at = tunnel->count; at-- > 0;)
            if (!move_outward(tunnel, tunnel->streams[at]) ||
                !move_inward(tunnel, tunnel->streams[at]))
                drop_stream(tunnel, at);
    }
    shutdown(tunnel->port, SHUT_RDWR);
    while (tunnel->count)
        drop_stream(tunnel, 0);
    ssh_event_remove_session(packets, tunnel->session);
    ssh_event_free(packets);
}

static void *serve(void *context)
{
    struct tunnel *tunnel = context;
    struct ssh_server_callbacks_struct callbacks = {.userdata = tunnel,
                                                    .auth_pubkey_function = on_key};
    ssh_bind server = must(ssh_bind_new());
    ssh_session session = tunnel->session = must(ssh_new());
    ssh_callbacks_init(&callbacks);
    ssh_bind_options_set(server, SSH_BIND_OPTIONS_PROCESS_CONFIG, &(bool){false});
    ssh_bind_options_set(server, SSH_BIND_OPTIONS_IMPORT_KEY, tunnel->host_key);
    ssh_options_set(session, SSH_OPTIONS_TIMEOUT, &(long){ANSWER_LIMIT_S});
    if (ssh_bind_accept_fd(server, session, fcntl(tunnel->port, F_DUPFD_CLOEXEC, 0)) == SSH_OK) {
        ssh_set_server_callbacks(session, &callbacks);
        ssh_set_message_callback(session, on_request, tunnel);
        ssh_set_auth_methods(session, SSH_AUTH_METHOD_PUBLICKEY);
        if (ssh_handle_key_exchange(session) == SSH_OK)
            carry(tunnel);
    }
    shutdown(tunnel->port, SHUT_RDWR);
    ssh_free(session);
    ssh_bind_free(server);
    return NULL;
}

struct tunnel *tunnel_start(struct arena *arena, int port, tunnel_dialer *dial, void *context,
                            struct tunnel_keys *keys, struct error *err)
{
    struct tunnel *tunnel = must(malloc(sizeof *tunnel));
    char *key = NULL, *host_key = NULL;
    *tunnel = (struct tunnel){.port = port, .dial = dial, .context = context};
    if (ssh_pki_generate(SSH_KEYTYPE_ED25519, 0, &tunnel->host_key) == SSH_OK &&
        ssh_pki_generate(SSH_KEYTYPE_ED25519, 0, &tunnel->guest_key) == SSH_OK &&
        ssh_pki_export_privkey_base64(tunnel->guest_key, NULL, NULL, NULL, &key) == SSH_OK &&
        ssh_pki_export_pubkey_base64(tunnel->host_key, &host_key) == SSH_OK &&
        pthread_create(&tunnel->thread, NULL, serve, tunnel) == 0) {
        *keys = (struct tunnel_keys){arena_adopt(arena, key), arena_adopt(arena, host_key)};
        return tunnel;
    }
    fail(err, "cannot start SSH for the test VM's streams");
    free(key);
    free(host_key);
    ssh_key_free(tunnel->host_key);
    ssh_key_free(tunnel->guest_key);
    free(tunnel);
    close(port);
    return NULL;
}

/* The host's key went to libssh's server, which has freed it. */
void tunnel_stop(struct tunnel *tunnel)
{
    if (!tunnel)
        return;
    shutdown(tunnel->port, SHUT_RDWR);
    pthread_join(tunnel->thread, NULL);
    close(tunnel->port);
    ssh_key_free(tunnel->guest_key);
    free(tunnel);
}
