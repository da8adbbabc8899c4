/* One conversation with the observer of a running verifier. Events are kept as they come, so that
 * whatever ends the conversation loses none. */
#pragma once

#include "harness/link/link.h"
#include "harness/trial/job.h"
#include "harness/trial/side_port.h"

struct session {
    struct arena *arena;
    struct vm *vm;   /* borrowed */
    int coordinator; /* a socket; borrowed */
    bool tells_progress;
    struct link link;
    struct side_port side_port;
    struct raw_events raw;
    ARRAY(const struct event *) events; /* those that can be read */
    enum ending ending;                 /* ENDING_COMPLETE while all is well */
    struct error why;

    size_t received, values;
    long long heard_at;
    long long requests;
};

/* All of these return -1 once the session has another ending. */
int session_open(struct session *session, struct vm *vm, long long seconds);
/* Sends a message and waits until the observer has carried it out. */
int session_request(struct session *session, const struct message *message, long long deadline);
/* Takes in the events of up to a tenth of a second. */
int session_listen(struct session *session);
/* Ends the observer, and waits until the next one is ready for a conversation. */
int session_leave(struct session *session);
/* Has the observer wait, as it is, for a later session to go on with its conversation. */
int session_park(struct session *session);

/* Adds an event, which may be one of such an earlier session. */
void session_keep(struct session *session, const struct verbatim *raw);
/* Records the ending, whose cause is already in session->why. Returns -1. */
int session_end(struct session *session, enum ending ending);
void session_free(struct session *session);
