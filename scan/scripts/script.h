/* What a launcher script's words say, as far as that can be told without running it. The script
 * itself runs in the test VM, so this serves only to plant, to mask and to cite. */
#pragma once

#include "scan/containers/containers.h"

/* The command that starts the sandbox; null if the script has none. */
const struct node *script_call(struct arena *arena, const struct tree *tree, const char *tool);
/* Takes its mounts, variables, privileges and values. Returns 0 or UNTESTED. */
int script_take(struct reading *reading, const struct tree *tree);
