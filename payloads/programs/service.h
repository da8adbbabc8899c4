/* Reaching one of the user's services at its socket. Functions return 0 or an errno value. */
#pragma once

#include "payloads/programs/shared.h"

struct peer {
    int fd;
    const char *name;
    enum name_kind kind;
    bool is_stranger; /* the socket is another user's, whose service may hang up for that reason */
};

/* An exchange returns ENOMSG if the first answer is not in its protocol. */
typedef int exchange_with(const struct peer *peer);

/* Has the exchange once with each socket that a name leads to. The names are all those of each
 * "path" in the brief, and what its "variable" holds followed by its "tail". */
int try_service(exchange_with *exchange);

int peer_send(const struct peer *peer, const void *bytes, size_t size);
/* Reads exactly this much. */
int peer_read(const struct peer *peer, void *bytes, size_t size);
/* Reads one line, without its end. */
int peer_read_line(const struct peer *peer, char *line, size_t size);
/* Sends the protocol's first message, and looks at the first byte of the answer without taking it.
 */
int peer_greet(const struct peer *peer, const void *bytes, size_t size, char *first);

/* Prints the bytes that are text. */
void print_plainly(const char *bytes, size_t size);
/* A shell command that starts this program outside, on its brief's "nested" action. */
const char *nested_command(void);
/* Calls `is_pending` until it returns something other than EAGAIN, or for too long. */
int wait_on(const struct peer *peer, exchange_with *is_pending);

/* Each of these is in the file of its protocol. */
exchange_with start_unit_directly, start_unit_by_bus, fetch_stored_secret;
exchange_with run_through_tmux, type_command, decrypt_sealed;
