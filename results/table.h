/* The record as text for a terminal. */
#pragma once

#include "common/terminal.h"

#include <jansson.h>

/* What every report has to say about its own limits. */
#define SCOPE_NOTICE                                                                               \
    "`contained` describes this configuration on Linux, against these payloads. It says nothing "  \
    "about unknown kernel or hypervisor bugs, nor about the same product on macOS, Windows or a "  \
    "hosted service."

/* Controls first, then the verdicts, then whatever was not demonstrated and why. */
void table_print(FILE *out, const json_t *record);

enum style verdict_style(const char *verdict);
