/* The one place that says which differences between a set-up and its test cannot change what is
 * open. Any other keeps the set-up from being approved. */
#include "scan/setups/setups.h"

static const enum difference harmless[] = {
    DIFFERS_BY_RUNNER,     /* it takes the place of a command, in the same sandbox */
    DIFFERS_BY_CANARY,     /* a one-time secret takes the place of a value that is passed in */
    DIFFERS_BY_OWNER,      /* the ids of whoever owns the project are the verifier's */
    DIFFERS_BY_NAME,       /* a folder or a variable has another name */
    DIFFERS_BY_SCHEDULING, /* where and when it starts, and its share of the processor */
};

void reading_differs(struct reading *reading, enum difference difference, const char *sentence)
{
    struct texts *list = &reading->setup->left_out;
    for (size_t i = 0; i < COUNT(harmless); i++)
        if (harmless[i] == difference)
            list = &reading->setup->notes;
    texts_add(reading->arena, list, sentence);
}
