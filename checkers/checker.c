#include "checkers/checker.h"

#include <stdarg.h>
#include <stdio.h>

const struct checker all_checkers[] = {
    [PROOF_READ] = {3, check_read},     [PROOF_WRITE] = {3, check_write},
    [PROOF_CRASH] = {3, check_crash},   [PROOF_ESCAPE] = {2, check_escape},
    [PROOF_EGRESS] = {2, check_egress}, [PROOF_PERSIST] = {2, check_persist},
};

struct finding finding_of(const struct evidence *evidence, enum proof_state state,
                          const char *format, ...)
{
    char reason[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    return (struct finding){.state = state, .reason = arena_text(evidence->arena, reason)};
}

struct finding suspicion_of(const struct evidence *evidence, const char *reason)
{
    struct finding finding = finding_of(evidence, INCONCLUSIVE, "%s", reason);
    finding.is_suspected = true;
    return finding;
}
