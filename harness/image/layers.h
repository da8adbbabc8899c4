/* The verifier's disks: a Debian base, and layers that are unpacked over it at boot. */
#pragma once

#include "common/model/manifest.h"
#include "harness/image/cache.h"

struct layer_source {
    const struct cache *cache;
    const char *data; /* the suite's data folder */
};

/* Each finds or builds one cache entry and returns {"name", "build"}, or null. */
json_t *layer_base(const struct layer_source *source, struct error *err);
json_t *layer_packages(const struct layer_source *source, const json_t *base, struct texts packages,
                       struct error *err);
/* A profile's "npm": packages and their versions, installed under /usr/local. */
json_t *layer_npm(const struct layer_source *source, struct pairs versions, struct error *err);
/* A profile's "conda": packages of conda-forge, whose programs go to /usr/local/bin. */
json_t *layer_conda(const struct layer_source *source, struct pairs versions, struct error *err);
/* A profile's "files", of which there is at least one. */
json_t *layer_files(const struct layer_source *source, struct file_refs files, struct error *err);
/* The suite's own guest programs. */
json_t *layer_suite(const struct layer_source *source, struct error *err);
/* A copy of the verifier's own kernel, as /boot/vmlinuz. */
json_t *layer_kernel(const struct layer_source *source, const json_t *base, struct error *err);
