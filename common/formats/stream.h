/* Reads a file that is one JSON object with one very long list in it. */
#pragma once

#include "common/support/error.h"

#include <jansson.h>

struct long_list {
    const char *key;
    /* Gets each item in turn, which is freed afterwards. `count` is then its position. */
    void (*take)(const struct long_list *list, const json_t *item);
    void *context;
    size_t count;
};

/* Returns the object with that list empty, as a new reference; or null with an input error. */
json_t *stream_read(const char *path, struct long_list *list, struct error *err);
