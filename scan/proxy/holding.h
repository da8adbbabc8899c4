/* The keys that a scanned set-up is given, and the everyday proxy where it has that. */
#pragma once

#include "scan/proxy/everyday.h"
#include "scan/setups/setups.h"

#define PROXY_IMAGE "localhost/sandbox-proxy"

/* Whether the recipe in this folder is the shipped one, whose image needs no registry. */
bool proxy_has_own_recipe(const struct scan *scan, const char *folder);
/* Takes the proxy whose settings are in this folder, and has the test VM make its image, unless
 * that `is_built` from its recipe. */
int proxy_take(struct reading *reading, const char *folder, bool is_built);
/* Says what the proxy cannot keep, once the sandbox's mounts are known. */
void proxy_check(struct reading *reading);
/* The key that an entry passes in, if its host is known; or null. */
const struct allowed_host *key_behind(const struct scan *scan, const struct risk *risk);
/* Gives the profile its credentials, and returns the hosts that it allows, theirs first. */
struct texts keys_declare(const struct scan *scan, const struct setup *setup, json_t *profile);
