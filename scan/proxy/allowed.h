/* The lines of the everyday proxy's allowed-hosts: which hosts it lets through, and with which
 * keys.
 */
#pragma once

#include "common/catalogue/select.h"

/* What stands inside a sandbox for a key that the proxy has. */
#define KEY_PLACEHOLDER "kept-in-the-proxy"

struct allowed_host {
    const char *host;
    const char *variable, *header; /* empty for no key, and for a bearer token */
};

struct allowed_hosts {
    struct allowed_host **items;
    size_t count;
};

/* Adds a file's lines, as the proxy's start.sh reads them. An input error names the line. */
int allowed_parse(struct arena *arena, const char *name, const char *text,
                  struct allowed_hosts *lines, struct error *err);
/* The keys that --credential names, and then those whose hosts the suite knows. `given` is how many
 * the option named. */
struct known_keys {
    struct allowed_hosts lines;
    size_t given;
};
int known_keys_load(struct arena *arena, const char *data, struct texts credentials,
                    struct known_keys *keys, struct error *err);
/* Unless the lines say as much already. */
void allowed_add(struct arena *arena, struct allowed_hosts *lines, struct allowed_host line);
/* An input error for a value of --allow-host that the proxy cannot take. */
int allowed_add_named(struct arena *arena, struct allowed_hosts *lines, struct texts hosts,
                      struct error *err);
/* The comment that `template` starts with, and then the lines. */
const char *allowed_text(struct arena *arena, const char *template, struct allowed_hosts lines);
