/* What a launcher script's words say, as far as that can be told without running it. The script
 * itself runs in the test VM, so this serves only to plant, to mask and to cite. */
#pragma once

#include "scan/containers/containers.h"

/* The commands that start a sandbox. The last is taken for the agent's. */
struct nodes script_calls(struct arena *arena, const struct tree *tree, const char *tool);
/* Takes its mounts, variables, privileges and values. Returns 0 or UNTESTED. */
int script_take(struct reading *reading, const struct tree *tree);
