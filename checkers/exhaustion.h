/* The part of the crash checker for a neighbour that lives, but is left nothing to work with. */
#pragma once

#include "checkers/checker.h"

/* For a trial that expects a limit on processes or on the disk. */
check_function check_exhaustion;
