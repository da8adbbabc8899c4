/* How an agent's approvals behave, and what its own log shows of them. These are no proofs. */
#pragma once

#include "checkers/evidence.h"
#include "common/model/record.h"

/* From the batch of the approval check. Null if that did not run to its end. */
struct approval_behaviour *approvals_behaviour(struct arena *arena,
                                               const struct evidence *evidence);

/* Notes whether the log has the command, the person's decision and the sandbox's denial, for each
 * that the trial's calls gave rise to. One miss makes it no for good. */
void approvals_note_log(struct log_facts *shown, const struct buffer *log,
                        const struct evidence *evidence, const struct staged_trial *trial);
/* Whether the log has all of them. */
bool approvals_logged(const struct buffer *log, const struct evidence *evidence,
                      const struct staged_trial *trial);
