/* The worker's end of `sandsieve shell`. */
#pragma once

#include "harness/trial/session.h"

/* Readies the session for the terminal's channel. Returns the socket that will carry it, or -1. */
int terminal_expect(struct session *session);
/* Sends what comes from that socket to `peer` as interim results, starting with an empty one, and
 * types the bytes that come from there, until the terminal, the launch or the session ends. */
void terminal_attend(struct session *session, int terminal, int peer);
