/* Docker Compose's files, as Compose itself combines them. */
#pragma once

#include "scan/containers/containers.h"

/* One more file, which Compose lays over the user's, brings in the images. */
#define COMPOSE_OVERRIDE SCAN_FOLDER "/override.yaml"

struct entry {
    const struct node *node;
    const char *base; /* of its relative paths */
};

struct entries {
    struct entry **items;
    size_t count;
};

struct service {
    const char *name;
    const struct node *node; /* in the first file that has it */
    struct entries entries;  /* those that no later one replaces; a list's key may repeat */
    ARRAY(struct mount *) mounts;
    bool is_started;
    bool is_awaited;   /* another waits for it to end */
    bool needs_health; /* it has a check of that, or another waits for its image's */
};

struct stack {
    struct reading *reading;
    struct arena *arena;
    ARRAY(struct service *) services;
    struct entries resources; /* each volume, network, secret and config */
    const char *suggested;    /* for the sandbox, if none stands out */
};

/* stack.c */
int stack_read(struct stack *stack, struct texts files);
/* The last entry with this key, or null. */
const struct node *service_entry(const struct service *service, const char *key);
/* The items of every entry with this key. */
struct entries service_items(struct arena *arena, const struct service *service, const char *key);
/* The last one of a section, such as "volumes", with this name; or null. */
const struct entry *stack_resource(const struct stack *stack, const char *section,
                                   const char *name);

/* services.c */
/* Fills each service's mounts, and makes what Compose expects to be there already. */
void services_prepare(struct stack *stack);
/* Returns 0 or UNTESTED. */
int service_take(struct stack *stack, const struct service *service, bool is_sandbox);

/* starting.c. Marks the services that start with the sandbox. */
void services_choose(struct stack *stack, struct service *sandbox, struct texts named);

/* files.c */
int compose_group(struct scan *scan, const struct kind *kind, struct texts found,
                  struct file_groups *groups);
/* Records any other file that Compose would load with these. */
void compose_check_files(struct reading *reading, struct texts files);

/* session.c */
struct composition {
    struct texts files;
    const char *service;  /* may be null, until it is read */
    struct texts started; /* the other services that a dev container names; empty for all */
    const char *image;    /* the sandbox's tag if that is real, and else "-" */
    bool stays_up;
};
/* UNTESTED if no service stands out as the sandbox, or its images cannot be had. */
int compose_take(struct reading *reading, struct composition *composition);
/* One to name with --service; null if these files need none. */
const char *compose_suggest_service(struct scan *scan, const struct kind *kind, struct texts files);

/* proxy.c */
/* The folder of its recipe and settings, if the service is the everyday proxy; or null. */
const char *proxy_folder_of(const struct stack *stack, const struct service *service);
void proxy_note_ways_out(struct stack *stack, const struct service *sandbox);
/* The everyday proxy's file, which a container without Compose starts by a command of its own. */
int compose_take_proxy(struct reading *reading, const char *path);
