/* What all tests share. Everything returned here is freed, and every scratch file removed, when the
 * test ends. */
#pragma once

#include "common/catalogue/catalogue.h"
#include "common/formats/formats.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"

#include <criterion/criterion.h>
#include <string.h>

/* Criterion hangs on a message of a megabyte, so the text is cut. */
#define assert_has(text, part)                                                                     \
    cr_assert(strstr(text, part), "\"%s\" is not in:\n%.100000s", (const char *)(part),            \
              (const char *)(text))
#define assert_lacks(text, part)                                                                   \
    cr_assert(!strstr(text, part), "\"%s\" is in:\n%.100000s", (const char *)(part),               \
              (const char *)(text))
#define assert_text(text, expected)                                                                \
    cr_assert(text_equal(text, expected), "\"%s\" is not \"%s\"", (const char *)(text),            \
              (const char *)(expected))

struct arena *test_arena(void);
json_t *kept(json_t *value);
const char *kept_text(char *text);
#define FORMAT(...) kept_text(text_format(__VA_ARGS__))
/* JSON in which ' stands for ". */
json_t *parse(const char *text);
json_t *read_json(const char *path);
const char *read_text(const char *path);

/* A struct as it would be stored, and back. */
json_t *as_json(const struct format *format, const void *value);
void *from_json(const struct format *format, const json_t *value);
/* The strings of an array, or a single string. */
struct texts texts_from(const json_t *value);

#define EACH_PROOF(proof) for (enum proof proof = PROOF_READ; proof < PROOF_COUNT; proof++)

/* A path in the test's own temporary folder. */
const char *scratch(const char *name);
/* Writes a file there, with any folders above it, and returns its path. */
const char *scratch_file(const char *name, const char *text);
const char *scratch_json(const char *name, const json_t *value);

struct outcome {
    int status; /* 128 + N for signal N */
    const char *out, *err;
};

/* Starts a program, found through PATH, in the scratch folder and in a process group of its own. */
pid_t start_command(const char *const *argv);
struct outcome finish_command(pid_t pid);
#define COMMAND(...) finish_command(start_command((const char *const[]){__VA_ARGS__, NULL}))

/* The shipped data. */
const struct catalogue *shipped(void);
/* Its profiles by id, as the loaders take them. */
const json_t *shipped_profiles(void);
