#pragma once

#include <sys/types.h>

/* Makes this process root or the ordinary user, with that user's groups. -1 with errno set. */
int become(uid_t uid);
