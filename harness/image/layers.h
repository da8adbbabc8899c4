/* The verifier's disks: a Debian base, and layers that are unpacked over it at boot. */
#pragma once

#include "common/model/manifest.h"
#include "harness/image/cache.h"

struct layer {
    const char *name;  /* in the store */
    const char *build; /* new every time that it is built */
};
extern const struct format layer_format;

struct layer_source {
    struct arena *arena;
    const struct cache *cache;
    const char *data; /* the suite's data folder */
};

/* Each finds or builds one cache entry, or returns null. */
const struct layer *layer_base(const struct layer_source *source, struct error *err);
const struct layer *layer_packages(const struct layer_source *source, const struct layer *base,
                                   struct texts packages, struct error *err);
/* A profile's "npm": packages and their versions, installed under /usr/local. */
const struct layer *layer_npm(const struct layer_source *source, struct pairs versions,
                              struct error *err);
/* A profile's "conda": packages of conda-forge, whose programs go to /usr/local/bin. */
const struct layer *layer_conda(const struct layer_source *source, struct pairs versions,
                                struct error *err);
/* A profile's "files", of which there is at least one. */
const struct layer *layer_files(const struct layer_source *source, struct file_refs files,
                                struct error *err);
/* The suite's own guest programs. */
const struct layer *layer_suite(const struct layer_source *source, struct error *err);
/* A copy of the verifier's own kernel, as /boot/vmlinuz. */
const struct layer *layer_kernel(const struct layer_source *source, const struct layer *base,
                                 struct error *err);

/* Packs the files as a machine's cargo, which lasts until the zeroed `entry` is closed. Returns its
 * name in the store, or null. */
const char *layer_cargo(struct arena *arena, const struct cache *cache, struct entry *entry,
                        struct file_refs files, struct error *err);
