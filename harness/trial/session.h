/* One conversation with the observer of a running verifier. Events are kept as they come, so that
 * whatever ends the conversation loses none. */
#pragma once

#include "harness/trial/passage.h"
#include "harness/vm/vm.h"

struct session {
    struct vm *vm;   /* borrowed */
    int coordinator; /* a socket; borrowed */
    struct link link;
    struct passage passage;
    json_t *events;
    /* Null while all is well. Then "panic", "lost" (the verifier stopped answering as it should),
     * "unavailable" (the profile's own scripts failed) or "failed" (the harness did). */
    const char *ending;
    struct error why;

    size_t received, values;
    long long heard_at;
    long long requests;
};

/* All of these return -1 once the session has an ending. */
int session_open(struct session *session, struct vm *vm, int seconds);
/* Sends a request and waits until the observer has carried it out. */
int session_request(struct session *session, const json_t *request, long long deadline);
/* Takes in the events of up to a tenth of a second. */
int session_listen(struct session *session);
/* Ends the observer, and waits until the next one is ready for a conversation. */
int session_leave(struct session *session);

/* Records the ending, whose cause is already in session->why. Returns -1. */
int session_end(struct session *session, const char *ending);
void session_free(struct session *session);
