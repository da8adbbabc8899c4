/* A JSON file that a person wrote. A byte-order mark, UTF-16, CRLF, comments and trailing commas
 * are accepted, and complaints name the file, the line and the place. */
#pragma once

#include "common/support/buffer.h"
#include "common/support/error.h"

#include <jansson.h>

enum { DOCUMENT_DEPTH_LIMIT = 32, DOCUMENT_ENTRY_LIMIT = 20000 };
#define DOCUMENT_SIZE_LIMIT MIB

struct document {
    char *path;
    struct buffer text; /* UTF-8, with comments and trailing commas blanked */
    json_t *root;
};

void document_free(struct document *document);
#define AUTO_DOCUMENT __attribute__((cleanup(document_free)))

/* These fill a zeroed `document`, which needs freeing even after a failure. */
int document_read(struct document *document, const char *path, struct error *err);
/* `path` may be a pipe. */
int document_read_typed(struct document *document, const char *path, struct error *err);
/* If `path` is a folder, reads the file `name` in it, which must not be a link out of it. */
int document_read_in(struct document *document, const char *path, const char *name,
                     struct error *err);
int document_parse(struct document *document, const char *name, const void *bytes, size_t size,
                   struct error *err);

/* An input error about the value at `place`, such as "plant/0/mode"; "" is the whole file. */
int document_fail(const struct document *document, const char *place, struct error *err,
                  const char *format, ...) PRINTF_LIKE(4);

/* `at` is on an opening quote. Returns what follows the string. */
char *document_skip_string(const char *at);
