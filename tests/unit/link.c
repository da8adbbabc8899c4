#include "harness/link/link.h"
#include "common/support/file.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each side has more to say than a socket holds, and the other end speaks before it listens. */
Test(link, a_long_request_does_not_lock_with_a_long_answer)
{
    int ends[2];
    struct error err;
    const char *text = FORMAT("%*s", (int)MIB, "");
    cr_assert(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    pid_t other = fork();
    if (other == 0) {
        struct buffer request = {.limit = MIB - 1};
        _exit(fd_write_all(ends[1], text, MIB) < 0 || fd_read_all(ends[1], &request) < 0);
    }
    close(ends[1]);
    struct link link = {ends[0], {.limit = 2 * MIB}};
    cr_assert(link_write(&link, text, &err) == 0, "%s", err.text);
    while (link_read(&link, &err) == 0)
        continue;
    assert_text(err.text, "the test VM's channel closed");
    cr_assert_eq(link.heard.size, MIB);
    cr_assert_eq(waitpid(other, NULL, 0), other);
    buffer_free(&link.heard);
}
