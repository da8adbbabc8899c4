#pragma once

#include <jansson.h>

/* A new plan with one share of the whole plan's batches, and the controls that they rest on. Its
 * "shard" has "index" (from 1), "count" and the "whole" plan's outline, from which `merge` puts it
 * back together. The same plan always splits the same way. */
json_t *plan_shard(const json_t *whole, int index, int count);
