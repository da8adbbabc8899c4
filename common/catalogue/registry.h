/* Where a scan that may download gets its images. The harness supplies it. */
#pragma once

#include "common/support/error.h"

/* Each returns null with an error, and what it returns lasts as long as the scan. */
struct registry {
    /* The path of an archive of the image, as `docker save` writes one. */
    const char *(*pull)(struct registry *registry, const char *name, struct error *err);
    /* The text of the manifest of an image or a feature. */
    const char *(*describe)(struct registry *registry, const char *name, struct error *err);
};
