/* Prints a run's first findings while the rest of it runs. */
#pragma once

#include "common/model/evidence.h"

/* `told` has what has been printed so far, and grows in `arena`. */
void tell_first_findings(struct arena *arena, struct texts *told, const struct batch *batch,
                         const struct evidence *stored);
