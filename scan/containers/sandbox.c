/* Which of several containers is the sandbox. */
#include "scan/containers/containers.h"

bool is_like_sandbox(const char *name)
{
    return pattern_matches(USUAL_NAMES "|agent|sandbox|claude|codex|copilot|gemini|opencode",
                           name) &&
           !pattern_matches("proxy|firewall|gateway|dns", name);
}

void sandbox_check_guess(struct reading *reading, const char *chosen, struct texts likely)
{
    struct texts rivals = {0};
    FOR_EACH (name, likely)
        if (!text_equal(name, chosen))
            APPEND(reading->arena, rivals, name);
    if (rivals.count)
        DIFFERS(reading, DIFFERS_IN_SANDBOX,
                "%s was taken for the sandbox, though %s may be one too; say which with --service.",
                chosen, texts_join(reading->arena, rivals, ", "));
}
