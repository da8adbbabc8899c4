/* The image cache. Each entry is a folder that is built under a lock as a draft and then renamed,
 * so that it is whole or absent, and several runs can share the cache. */
#pragma once

#include "common/support/error.h"

#include <jansson.h>
#include <stdbool.h>

/* A folder beside the store, with the command that made each run. */
#define CACHE_COMMANDS "commands"

struct cache {
    char *root;  /* private to the user */
    char *store; /* within it, and readable by whoever is handed `store_fd` */
    int store_fd;
    int lock;
    long long limit; /* in bytes */
};

void cache_close(struct cache *cache);
#define AUTO_CACHE __attribute__((cleanup(cache_close)))

/* Fills a zeroed cache from $XDG_CACHE_HOME/sandsieve, making it if need be. */
int cache_open(struct cache *cache, struct error *err);
/* Every entry's description, with "name", "bytes" and "used" added. */
json_t *cache_list(const struct cache *cache);
/* Removes the entries that were used least recently until the rest fit the limit, but none that
 * any open cache has opened. Returns the ones removed. */
json_t *cache_trim(const struct cache *cache);
/* The same, for a caller that lists nothing. It also removes the drafts of runs that were killed.
 */
void cache_keep_to_size(const struct cache *cache);
/* Gives up the entries that this one has opened, and trims. */
void cache_release(const struct cache *cache);
/* Removes drafts, and entries that were replaced or have gone unused for 30 days, or all, and
 * trims. Returns the ones removed; null if a run is using the cache. */
json_t *cache_prune(struct cache *cache, bool all, struct error *err);

struct entry {
    char *name;
    char *draft_name;
    char *path;
    char *draft; /* exists while the entry has to be built */
    int lock;
    bool is_for_run;
    json_t *description; /* as it is stored */
};

/* Releases the lock, and removes an unfinished draft. */
void entry_close(struct entry *entry);
#define AUTO_ENTRY __attribute__((cleanup(entry_close)))

/* Fills a zeroed entry. 1 if it is ready; 0 if the caller has to fill its draft and commit; or -1.
 * `slot` says what the entry is for: of two with the same slot, one replaces the other. `key` is
 * a digest of all that it is made from. One that is damaged is announced, and has to be built
 * again. */
int entry_open(struct entry *entry, const struct cache *cache, const char *kind, const char *slot,
               const char *key, struct error *err);
/* A draft that is never committed, for what lasts no longer than a run. */
int entry_open_for_run(struct entry *entry, const struct cache *cache, struct error *err);
int entry_commit(struct entry *entry, struct error *err);
/* New every time that the entry is built. */
const char *entry_build(const struct entry *entry);
