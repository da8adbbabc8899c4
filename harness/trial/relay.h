/* The worker's end of `sandsieve shell`. */
#pragma once

#include "harness/trial/session.h"

/* Sends launch 1's output to `peer` as interim results, starting with an empty one, and
 * types the bytes that come from there, until the launch or the session ends. */
void relay_terminal(struct session *session, int peer);
