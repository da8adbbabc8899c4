/* Text that no terminal and no CI log takes for a command. Every report starts from this form, and
 * then escapes what its own format needs. */
#pragma once

#include "common/error.h"

#include <jansson.h>
#include <stdio.h>

/* The printable form, with "##[", its kin and a leading "::" broken up. The caller frees it. */
char *inert_text(const char *text);
/* A new copy with every string and key in that form. Null stays null. */
json_t *inert_copy(const json_t *value);
/* Prints a paragraph in that form, indented and wrapped. */
void print_inert(FILE *out, int indent, const char *format, ...) PRINTF_LIKE(3);
