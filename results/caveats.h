/* What a reader of a scan has to know before its findings: what did not start or failed, what is
 * unconfirmed, and what was downloaded. */
#pragma once

#include "common/model/record.h"

struct texts caveats_make(struct arena *arena, const struct record *record);
