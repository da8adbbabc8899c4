/* A shipped profile, or one that extends it. A scan finds none, but `fix` can change it. */
#include "scan/reader.h"

const struct reader profile_reader = {.name = "profile", .changes_profiles = true};
