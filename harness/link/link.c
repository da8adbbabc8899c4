/* Leaves out libssh's names from before 0.5, one of which is buffer_free. */
#define LIBSSH_LEGACY_0_4

#include "harness/link/link.h"

#include "common/support/clock.h"
#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <fcntl.h>
#include <libssh/libssh.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { WAIT_MS = 100, ANSWER_LIMIT_S = 30, STALL_S = 4, STALL_FACTOR = 10 };

struct link {
    ssh_session session;
    ssh_channel channel;
    int socket;
    struct stat identity; /* of `socket` */
};

static int make_pair(const char *folder, const char *name, struct error *err)
{
    AUTO_FREE char *private = text_format("%s/%s", folder, name);
    AUTO_FREE char *public = text_format("%s.pub", private);
    ssh_key key = NULL;
    char *encoded = NULL;
    bool made = ssh_pki_generate(SSH_KEYTYPE_ED25519, 0, &key) == SSH_OK &&
                ssh_pki_export_privkey_file(key, NULL, NULL, NULL, private) == SSH_OK &&
                chmod(private, 0600) == 0 && ssh_pki_export_pubkey_base64(key, &encoded) == SSH_OK;
    /* libssh's own export names the user, and fails for a user id that has no name. */
    AUTO_FREE char *line = text_format("ssh-ed25519 %s sandsieve\n", made ? encoded : "");
    ssh_string_free_char(encoded);
    ssh_key_free(key);
    return made ? file_write(public, line, strlen(line), 0644, err)
                : fail_errno(err, "cannot create the key %s", private);
}

int link_make_keys(const char *folder, struct error *err)
{
    return make_pair(folder, "guest", err) < 0 ? -1 : make_pair(folder, "harness", err);
}

void handshake_free(struct handshake *handshake)
{
    free(handshake->token);
}

void handshake_send(struct handshake *handshake, int channel, bool connect)
{
    if (!handshake->token)
        handshake->token = random_hex(16);
    AUTO_FREE char *line =
        text_format("\n%s%s\n", connect ? WORLD_PORT_OPEN : WORLD_PORT_PING, handshake->token);
    fd_write_all(channel, line, strlen(line));
}

/* Reads byte by byte, so that the server's banner is left for libssh. */
int handshake_wait(struct handshake *handshake, int channel)
{
    struct pollfd readable = {.fd = channel, .events = POLLIN};
    for (int turn = 0; turn < 4096 && poll(&readable, 1, turn ? 0 : WAIT_MS) > 0; turn++) {
        char byte;
        if (read(channel, &byte, 1) != 1)
            return -1;
        if (byte != '\n') {
            if (handshake->used < sizeof handshake->seen - 1)
                handshake->seen[handshake->used++] = byte;
            continue;
        }
        handshake->seen[handshake->used] = '\0';
        handshake->used = 0;
        if (text_equal(handshake->seen, handshake->token))
            return 1;
    }
    return 0;
}

static int fail_ssh(const struct link *link, const char *doing, struct error *err)
{
    AUTO_FREE char *cause = text_excerpt(ssh_get_error(link->session), 300);
    return fail(err, "cannot %s: %s", doing, *cause ? cause : "no answer");
}

/* The algorithms are the ones that cost an emulated guest least. */
static int connect_session(struct link *link, struct error *err)
{
    const bool no = false;
    const long limit = ANSWER_LIMIT_S;
    ssh_session session = link->session;
    ssh_options_set(session, SSH_OPTIONS_PROCESS_CONFIG, &no);
    ssh_options_set(session, SSH_OPTIONS_HOST, "verifier");
    ssh_options_set(session, SSH_OPTIONS_USER, "root");
    ssh_options_set(session, SSH_OPTIONS_SSH_DIR, "/nonexistent");
    ssh_options_set(session, SSH_OPTIONS_KNOWNHOSTS, "/dev/null");
    ssh_options_set(session, SSH_OPTIONS_GLOBAL_KNOWNHOSTS, "/dev/null");
    ssh_options_set(session, SSH_OPTIONS_KEY_EXCHANGE, "curve25519-sha256");
    ssh_options_set(session, SSH_OPTIONS_HOSTKEYS, "ssh-ed25519");
    ssh_options_set(session, SSH_OPTIONS_CIPHERS_C_S, "chacha20-poly1305@openssh.com");
    ssh_options_set(session, SSH_OPTIONS_CIPHERS_S_C, "chacha20-poly1305@openssh.com");
    ssh_options_set(session, SSH_OPTIONS_TIMEOUT, &limit);
    ssh_options_set(session, SSH_OPTIONS_FD, &link->socket);
    return ssh_connect(session) == SSH_OK ? 0 : fail_ssh(link, "connect to the verifier", err);
}

static int check_pinned_key(const struct link *link, const char *public, struct error *err)
{
    ssh_key offered = NULL;
    char *encoded = NULL;
    if (ssh_get_server_publickey(link->session, &offered) == SSH_OK)
        ssh_pki_export_pubkey_base64(offered, &encoded);
    AUTO_FREE char *line = text_format("ssh-ed25519 %s ", encoded ? encoded : "?");
    ssh_string_free_char(encoded);
    ssh_key_free(offered);
    return text_starts(public, line) ? 0
                                     : fail(err, "the verifier's host key is not the pinned one");
}

static int log_in(struct link *link, const char *private, struct error *err)
{
    ssh_key key = NULL;
    bool accepted = ssh_pki_import_privkey_base64(private, NULL, NULL, NULL, &key) == SSH_OK &&
                    ssh_userauth_publickey(link->session, NULL, key) == SSH_AUTH_SUCCESS;
    ssh_key_free(key);
    return accepted ? 0 : fail_ssh(link, "log in to the verifier", err);
}

/* This is a fraction of a log-in's work, and is where one stalls now and then. So it is given up
 * as soon as the log-in's own pace allows, and the caller takes a fresh verifier. */
static int start_observer(struct link *link, long long log_in_ms, struct error *err)
{
    const long usual = ANSWER_LIMIT_S;
    const long limit = STALL_S + (long)(STALL_FACTOR * log_in_ms / 1000);
    ssh_options_set(link->session, SSH_OPTIONS_TIMEOUT, limit < usual ? &limit : &usual);
    link->channel = must(ssh_channel_new(link->session));
    if (ssh_channel_open_session(link->channel) != SSH_OK)
        return fail_ssh(link, "open a session in the verifier", err);
    if (ssh_channel_request_exec(link->channel, "observer") != SSH_OK)
        return fail_ssh(link, "start the verifier's observer", err);
    ssh_options_set(link->session, SSH_OPTIONS_TIMEOUT, &usual);
    return 0;
}

struct link *link_open(int channel, const struct link_keys *keys, struct error *err)
{
    struct link *link = must(calloc(1, sizeof *link));
    long long started = now_ms();
    link->session = must(ssh_new());
    link->socket = fcntl(channel, F_DUPFD_CLOEXEC, 0);
    fstat(link->socket, &link->identity);
    if (connect_session(link, err) == 0 && check_pinned_key(link, keys->guest_public, err) == 0 &&
        log_in(link, keys->harness_private, err) == 0 &&
        start_observer(link, now_ms() - started, err) == 0)
        return link;
    link_close(link);
    return NULL;
}

void link_close(struct link *link)
{
    if (!link)
        return;
    ssh_set_blocking(link->session, 0);
    ssh_disconnect(link->session);
    ssh_free(link->session);
    /* libssh closes the socket on some paths only, and its number may be in use again by now. */
    struct stat now;
    if (fstat(link->socket, &now) == 0 && now.st_dev == link->identity.st_dev &&
        now.st_ino == link->identity.st_ino)
        close(link->socket);
    free(link);
}

int link_write(struct link *link, const char *text, struct error *err)
{
    size_t size = strlen(text);
    if (ssh_channel_write(link->channel, text, (uint32_t)size) != (int)size)
        return fail_ssh(link, "write to the verifier's observer", err);
    return 0;
}

int link_read(struct link *link, struct buffer *out, struct error *err)
{
    char block[64 * KIB];
    /* libssh would keep all of the observer's standard error, however much a hostile guest sent. */
    while (ssh_channel_read_nonblocking(link->channel, block, sizeof block, 1) == sizeof block)
        continue;
    int got = ssh_channel_read_timeout(link->channel, block, sizeof block, 0, WAIT_MS);
    if (got > 0)
        buffer_append(out, block, (size_t)got);
    else if (got == SSH_ERROR)
        return fail_ssh(link, "read from the verifier's observer", err);
    else if (ssh_channel_is_eof(link->channel) || !ssh_is_connected(link->session))
        return fail(err, "the verifier's observer ended");
    return 0;
}
