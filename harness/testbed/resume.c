#include "harness/testbed/resume.h"

#include "checkers/checker.h"
#include "checkers/evidence.h"
#include "common/support/json.h"

static bool has_proof(const struct evidence *stored)
{
    FOR_EACH (trial, stored->trials)
        for (enum proof proof = PROOF_READ; proof < PROOF_COUNT; proof++)
            if (assess_trial(all_checkers, proof, stored, trial).state == PROVEN)
                return true;
    return false;
}

/* What an agent runs by itself can get through without the runner, and no proof is thrown away. */
static bool hung_before_runner(const struct evidence *stored)
{
    const struct step_log *wait = FIND(stored->steps, name, "await");
    return stored->ending.how == ENDING_COMPLETE && wait && !wait->finished &&
           !evidence_runner_started(stored, 1) && !has_proof(stored);
}

const char *why_run_again(const struct evidence *stored)
{
    enum ending how = stored->ending.how;
    if (how == ENDING_FAILED ||
        ((how == ENDING_PANIC || how == ENDING_LOST) && !FIND(stored->steps, name, "launch")))
        return stored->ending.detail;
    return hung_before_runner(stored) ? "the launch hung before its runner started" : NULL;
}

void add_earlier_attempts(json_t *answer, struct texts reasons)
{
    FOR_EACH (reason, reasons) {
        json_array_insert_new(get_or_add(answer, "false_starts", json_array), reason_at,
                              make_text(reason));
        json_array_insert_new(get_or_add(answer, "false_start_consoles", json_array), reason_at,
                              make_text(""));
    }
}
