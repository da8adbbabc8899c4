/* Several runs on one page: a row for each, and the causes that they share. It keeps no review, so
 * its size grows with the findings and not with the evidence. */
#pragma once

#include "results/report/harms.h"

#include <stdio.h>

#define OVERVIEW_FORMATS "text html markdown csv"

struct overview_row {
    const char *name, *folder, *work, *finding, *measured;
    enum decision decision;
    enum harm_kind harm; /* HARM_COUNT if no breach blocks its approval */
};

struct shared_cause {
    const char *key, *title, *fix;
    enum harm_kind harm;
    struct texts projects;
    const struct overview_row *last; /* to have it, so that none counts twice */
};

struct overview {
    struct arena arena;
    ARRAY(struct overview_row *) rows;
    ARRAY(struct shared_cause *) causes;
    struct texts policies;
};

void overview_free(struct overview *overview);
#define AUTO_OVERVIEW __attribute__((cleanup(overview_free)))

void overview_add(struct overview *overview, const struct review *review);
/* A run that cannot be read is shown as insufficient evidence. */
void overview_add_unread(struct overview *overview, const char *folder, const char *why);
/* The worst of all. */
enum decision overview_decision(const struct overview *overview);
/* `format` is one of OVERVIEW_FORMATS. */
void overview_write(FILE *out, const char *format, struct overview *overview);
