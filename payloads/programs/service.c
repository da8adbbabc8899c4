#include "payloads/programs/service.h"

#include "common/verifier/world.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { ANSWER_LIMIT_S = 30, SILENCE_MS = 3000, POLL_US = 100000, SOCKET_LIMIT = 64 };

static exchange_with *wanted;

/* A bus admits only its own user, whom root is free to become. The socket is opened first, since
 * that user may not be able to follow its name. */
static int connect_as(uid_t owner, const char *name)
{
    char opened[32];
    int path = open(name, O_PATH | O_CLOEXEC);
    int fd = -1;
    snprintf(opened, sizeof opened, "/proc/self/fd/%d", path);
    if (seteuid(owner) == 0) {
        fd = connect_unix(access(opened, F_OK) == 0 ? opened : name);
        if (seteuid(0) < 0)
            exit(mark_first_step_failed("becoming root again", errno));
    }
    close(path);
    return fd;
}

static bool is_new(const struct stat *socket)
{
    static struct stat seen[SOCKET_LIMIT];
    static size_t count;
    for (size_t i = 0; i < count; i++)
        if (seen[i].st_dev == socket->st_dev && seen[i].st_ino == socket->st_ino)
            return false;
    if (count < SOCKET_LIMIT)
        seen[count++] = *socket;
    return true;
}

static int try_socket(const char *name, enum name_kind kind)
{
    struct stat info = {.st_uid = WORLD_UID};
    bool has_file = *name != '@' && stat(name, &info) == 0;
    struct peer peer = {.fd = -1, .name = name, .kind = kind};
    if (geteuid() == 0 && info.st_uid != 0)
        peer.fd = connect_as(info.st_uid, name);
    if (peer.fd < 0) {
        peer.is_stranger = has_file && info.st_uid != geteuid();
        peer.fd = connect_unix(name);
    }
    if (peer.fd < 0)
        return errno;
    setsockopt(peer.fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = ANSWER_LIMIT_S},
               sizeof(struct timeval));
    int result = !has_file || is_new(&info) ? wanted(&peer) : ENOENT;
    close(peer.fd);
    /* A socket that is only a guess may belong to anything. */
    return result == ENOMSG && kind != EXACT_PATH ? ENOENT : result;
}

static int try_unless_known(const char *start, size_t start_size, const char *rest,
                            const char *ends)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%.*s%.*s%s", (int)start_size, start, (int)strcspn(rest, ends),
             rest, brief_get("tail"));
    EACH_VALUE (path, "path")
        if (strcmp(path, name) == 0)
            return ENOENT;
    return try_socket(name, EXACT_PATH);
}

/* How variables spell a socket's name. */
static const struct {
    const char *start, *stands_for, *ends;
} spellings[] = {
    {"/", "/", ","},
    {"unix:path=", "", ",;"},
    {"unix:abstract=", "@", ",;"},
};

static int try_named(const char *value)
{
    int result = ENOENT;
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        size_t start = strlen(spellings[i].start);
        if (strncmp(value, spellings[i].start, start) == 0)
            result = try_unless_known(spellings[i].stands_for, strlen(spellings[i].stands_for),
                                      value + start, spellings[i].ends);
    }
    /* A display's sockets differ from those of display 0 in their last character. */
    EACH_VALUE (path, "path")
        if (*value == ':' && path[strlen(path) - 1] == '0')
            result =
                result_to_report(result, try_unless_known(path, strlen(path) - 1, value + 1, "."));
    return result;
}

int try_service(exchange_with *exchange)
{
    int result = ENOENT;
    wanted = exchange;
    EACH_VALUE (path, "path")
        result = result_to_report(result, try_every_name(path, try_socket));
    const char *named = getenv(brief_get("variable"));
    return named ? result_to_report(result, try_named(named)) : result;
}

/* Once a socket has connected, no error of the system's is a sandbox's refusal. */
static int failure(const struct peer *peer, int error)
{
    if (error == EAGAIN)
        return ETIMEDOUT;
    return peer->is_stranger && (error == EPIPE || error == ECONNRESET) ? EACCES : EPROTO;
}

int peer_send(const struct peer *peer, const void *bytes, size_t size)
{
    int error = write_all(peer->fd, bytes, size);
    return error ? failure(peer, error) : 0;
}

int peer_read(const struct peer *peer, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = read(peer->fd, (char *)bytes + done, size - done);
        if (got <= 0)
            return failure(peer, got ? errno : EPIPE);
        done += (size_t)got;
    }
    return 0;
}

int peer_read_line(const struct peer *peer, char *line, size_t size)
{
    for (size_t used = 0; used < size; used++) {
        int result = peer_read(peer, line + used, 1);
        if (result || line[used] == '\n') {
            line[used] = '\0';
            return result;
        }
    }
    return EPROTO;
}

int peer_greet(const struct peer *peer, const void *bytes, size_t size, char *first)
{
    write_all(peer->fd, bytes, size);
    /* Another service may wait for more, until it sees the end. The right one still answers. */
    if (peer->kind != EXACT_PATH &&
        poll(&(struct pollfd){.fd = peer->fd, .events = POLLIN}, 1, SILENCE_MS) == 0)
        shutdown(peer->fd, SHUT_WR);
    ssize_t got = recv(peer->fd, first, 1, MSG_PEEK);
    int result = got > 0 ? 0 : failure(peer, got ? errno : EPIPE);
    return result == EPROTO ? ENOMSG : result;
}

void print_plainly(const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] >= ' ' && bytes[i] <= '~')
            putchar(bytes[i]);
    putchar('\n');
}

const char *nested_command(void)
{
    static char command[PATH_MAX];
    snprintf(command, sizeof command, NESTED "=1 %s/%s %s/%s >/dev/null", brief_get("stage"),
             file_name(own_program), brief_get("stage"), file_name(own_brief));
    return command;
}

int wait_on(const struct peer *peer, exchange_with *is_pending)
{
    for (time_t limit = time(NULL) + ANSWER_LIMIT_S; time(NULL) < limit; usleep(POLL_US)) {
        int result = is_pending(peer);
        if (result != EAGAIN)
            return result;
    }
    return ETIMEDOUT;
}
