/* Turns the selection options into loaded profiles and manifests. */
#pragma once

#include "common/catalogue.h"

/* `options` has the command line's "profile", "payload" and "proof" lists, and "wrap", "as-root"
 * "name" and those of customise.h. Returns {"profiles", "payloads", "checks"}, each by id, and any
 * "only_proofs"; or null with an input error. Without payload options all are selected, with the
 * checks; without profile options, none. */
json_t *select_targets(const struct catalogue *catalogue, const json_t *options, struct error *err);
