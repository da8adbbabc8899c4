/* The check that a run's folder agrees with itself, and with a catalogue that was released. Every
 * command that reads a run makes it, through review_open. Each function fails with an input error.
 */
#pragma once

#include "common/catalogue/releases.h"
#include "common/model/evidence.h"

/* catalogue.c: the release that the plan was made with, or null. */
const struct release *audit_catalogue(const struct plan *plan, struct error *err);
/* plan.c: that the plan has every trial, control and batch that its selection calls for. */
int audit_plan(const struct plan *plan, const struct release *release, struct error *err);
/* evidence.c: that a batch planted and launched what `batch`, the plan's, says. Points its trials
 * at the plan's. */
int audit_evidence(const struct plan *plan, const struct batch *batch, struct evidence *evidence,
                   struct error *err);
