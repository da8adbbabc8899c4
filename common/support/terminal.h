/* Text for people. Colour appears only on a terminal, and never when NO_COLOR is set. */
#pragma once

#include "common/support/error.h"

#include <stdbool.h>
#include <stdio.h>

enum style { PLAIN, BOLD, DIM, RED, GREEN, YELLOW };

bool terminal_is(FILE *stream);
/* The terminal's columns; 100 for anything else. */
int terminal_width(FILE *stream);

/* Prints the text in its printable form, padded with spaces to at least `width` columns. */
void print_cell(FILE *stream, enum style style, int width, const char *text);
/* Prints a bold line after an empty one. */
void print_heading(FILE *stream, const char *text);
/* Prints a paragraph in its printable form, indented and wrapped to the stream's width. What is in
 * backticks stays on one line, so that a command can be pasted. */
void print_wrapped(FILE *stream, int indent, const char *format, ...) PRINTF_LIKE(3);
