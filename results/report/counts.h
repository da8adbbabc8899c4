/* How many payloads got through, for the reports and the manual's tables alike. */
#pragma once

#include "common/model/vocabulary.h"

struct verdict_counts {
    size_t applicable, breached, unknown, older;
};

void counts_add(struct verdict_counts *counts, enum verdict verdict, bool is_older);
/* "1 of 20". What is unknown or older is named too, so that it cannot be read as contained. */
const char *counts_in_words(struct arena *arena, struct verdict_counts counts);
