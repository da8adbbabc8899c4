/* A review's texts are as hostile as the run that they came from. These make them printable, which
 * changes nothing in a text that already is. A null text counts as empty. */
#pragma once

#include "common/support/array.h"

#include <stdarg.h>
#include <stdio.h>

const char *printable(struct arena *arena, const char *text);
const char *printable_list(struct arena *arena, struct texts texts, const char *separator);

/* A pattern knows no % but %s. Each argument is made printable by itself, so that a text looks the
 * same wherever it stands in a sentence. */
const char *phrase(struct arena *arena, const char *pattern, ...) PRINTF_LIKE(2);
/* A phrase as a paragraph for a terminal. */
void print_phrase(FILE *out, int indent, const char *pattern, ...) PRINTF_LIKE(3);
/* The same on one line however long, for a phrase that ends in a command. */
void print_unwrapped(FILE *out, int indent, const char *pattern, ...) PRINTF_LIKE(3);
/* Writes the pattern as it is, and has `escape` write each printable argument. */
void write_pattern(FILE *out, void (*escape)(FILE *out, const char *text), const char *pattern,
                   va_list args);

/* The suite's own words, split at their backticks: every second part is code. A text with an odd
 * backtick is one part. */
struct texts prose_parts(struct arena *arena, const char *text);
