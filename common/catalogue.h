/* Everything that the suite ships as data. */
#pragma once

#include "common/error.h"

#include <jansson.h>

struct catalogue {
    char *folder;     /* the suite's data folder */
    json_t *profiles; /* id -> profile, in the order in which they are shown */
    json_t *payloads; /* id -> manifest, likewise */
    json_t *checks;   /* the same, for the work checks and the inventory */
    json_t *controls; /* controls.json, plus the controls' own "profiles" and "payloads" by id */
};

void catalogue_free(struct catalogue *catalogue);
#define AUTO_CATALOGUE __attribute__((cleanup(catalogue_free)))

/* Fills a zeroed catalogue from `folder`, or, if that is null, from the data folder that belongs
 * to the running program. */
int catalogue_load(struct catalogue *catalogue, const char *folder, struct error *err);
