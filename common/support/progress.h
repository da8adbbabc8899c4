/* Progress on standard error: one line that is redrawn on a terminal, and an occasional plain line
 * anywhere else. */
#pragma once

#include "common/support/error.h"

#include <stddef.h>

/* Starts a step that is expected to take about so many seconds. */
void progress_begin(long long estimate, const char *format, ...) PRINTF_LIKE(2);
/* Says how far the step is, from which the estimate is corrected. */
void progress_count(size_t done, size_t total);
void progress_tick(void);
void progress_end(void);

/* A line that stays. */
void progress_note(const char *format, ...) PRINTF_LIKE(1);
