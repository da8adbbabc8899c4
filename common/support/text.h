/* Strings. Every `char *` returned is the caller's to free; running out of memory aborts. */
#pragma once

#include "common/support/error.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define COUNT(array) (sizeof(array) / sizeof(__typeof__(*(array))))

void free_pointer(void *address_of_pointer);
#define AUTO_FREE __attribute__((cleanup(free_pointer)))

/* Returns `pointer`, or aborts if it is null. */
void *must(void *pointer);

char *text_copy(const char *text);
char *text_format(const char *format, ...) PRINTF_LIKE(1);
char *text_vformat(const char *format, va_list args) __attribute__((format(printf, 1, 0)));
/* Replaces *text, which may be null, with itself plus the formatted tail. */
void text_append(char **text, const char *format, ...) PRINTF_LIKE(2);

/* A copy in which ASCII letters are in lower case. */
char *text_lower(const char *text);

/* The text, unless it is null or empty. */
const char *text_or(const char *text, const char *otherwise);

bool text_equal(const char *a, const char *b);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
/* Whether the path is that folder or is beneath it, going by their names alone. */
bool path_lies_in(const char *path, const char *folder);

/* Valid UTF-8 on one line that a terminal shows as it is: controls, direction overrides, CI
 * commands and invalid bytes become \n, \t or \xNN. */
char *text_printable(const void *bytes, size_t size);
/* The same for a string, after trimming it and keeping no more than its last `limit` bytes. */
char *text_excerpt(const char *text, size_t limit);

/* One word for /bin/sh. */
char *text_shell_word(const char *text);

/* The edit distance, ignoring letter case. */
size_t text_distance(const char *a, const char *b);
