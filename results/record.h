/* The record: results.json, as described by schemas/results.schema.json. */
#pragma once

#include "checkers/checker.h"

/* Derives the record from the plan and the evidence in a run's folder. No VM is involved. */
json_t *record_derive(const char *folder, const json_t *plan, const struct checker *checkers,
                      struct error *err);

/* Whether every control passed and every trial has a verdict other than `not-demonstrated`. */
bool record_is_conclusive(const json_t *record);
