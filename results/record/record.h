#pragma once

#include "checkers/checker.h"

/* Derives the record, but for its scores, from the plan and the evidence in a run's folder. One
 * batch is in memory at a time, and no VM is involved. Null with an input error. */
struct record *record_derive(struct arena *arena, const char *folder, const struct plan *plan,
                             const struct checker *checkers, struct error *err);
