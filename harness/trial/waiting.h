/* Waits for a moment in a launch, and releases its runner on the way. */
#pragma once

#include "harness/trial/session.h"

/* Returns 1 once the step's moment has come, 0 if it has not and will not, or -1. */
int await_launch(struct session *session, const struct job_step *step, long long deadline);
/* Tells the coordinator that the verifier has its core to spare. */
void announce_rest(const struct session *session);
