/* The copy.sh of sandsieve 0.3, which applied edits as a patch and could lose work. */
#pragma once

#include "scan/scan.h"

/* The names of those in the project, or beside the profiles that `fix` is to change. */
struct texts old_scripts_of(const struct scan *scan);
