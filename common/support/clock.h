#pragma once

/* Milliseconds on the monotonic clock. */
long long now_ms(void);
