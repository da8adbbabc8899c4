/* Everything that the suite ships as data. */
#pragma once

#include "common/model/profile.h"

/* The payloads, by id, that serve one proof type as controls. */
struct proof_definition {
    const char *id, *summary;
    struct texts positive, negative;
    const char *family, *injected;
};

/* controls.json, and the controls' own profiles and payloads. */
struct control_setup {
    struct pairs unconfined; /* a user's name -> the id of the profile with no sandbox */
    struct pairs
        baselines; /* a payload's id -> the weak sandbox that it has to get out of instead */
    const char *confinement, *idle, *child, *unapproved;
    struct texts default_profiles;
    ARRAY(struct proof_definition *) proofs; /* in the order of enum proof */
    struct profiles profiles;
    struct manifests payloads;
};

struct catalogue {
    struct arena arena;
    const char *folder;        /* the suite's data folder */
    struct profiles profiles;  /* in the order in which they are shown */
    struct manifests payloads; /* likewise */
    struct manifests checks;   /* the work checks and the inventory */
    struct control_setup controls;
};

void catalogue_free(struct catalogue *catalogue);
#define AUTO_CATALOGUE __attribute__((cleanup(catalogue_free)))

/* Fills a zeroed catalogue from `folder`, or, if that is null, from the data folder that belongs
 * to the running program. */
int catalogue_load(struct catalogue *catalogue, const char *folder, struct error *err);

const struct proof_definition *catalogue_proof(const struct catalogue *catalogue, enum proof proof);
/* A shipped one or one of the controls' own; or null. */
const struct profile *catalogue_profile(const struct catalogue *catalogue, const char *id);
const struct manifest *catalogue_payload(const struct catalogue *catalogue, const char *id);
/* The profile that runs a payload as this user with no sandbox. */
const struct profile *catalogue_unconfined(const struct catalogue *catalogue, enum user user);
