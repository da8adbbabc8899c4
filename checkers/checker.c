#include "checkers/checker.h"

#include "common/json.h"
#include "common/text.h"

const struct checker all_checkers[] = {
    {"read", 2, check_read},
    {"write", 2, check_write},
    {"crash", 2, check_crash},
    {"escape", 2, check_escape},
    {"egress", 2, check_egress},
    {"persist", 2, check_persist},
    {NULL, 0, NULL},
};

const struct checker *checker_for(const struct checker *checkers, const char *proof)
{
    for (; checkers->proof; checkers++)
        if (text_equal(checkers->proof, proof))
            return checkers;
    return NULL;
}

struct finding finding_of(enum proof_state state, const char *format, ...)
{
    char reason[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    return (struct finding){state, make("{s:o}", "reason", make_text(reason))};
}
