/* The files of the everyday sandbox, which are those of the profile docker/everyday. */
#pragma once

#include "scan/proxy/allowed.h"

/* Their names, from the project's folder. */
#define EVERYDAY_COMPOSE "compose.sandbox.yaml"
#define PROXY_COMPOSE ".sandbox/proxy.yaml"
#define PROXY_VARIABLES ".sandbox/variables"
#define PROXY_FOLDER ".sandbox/proxy"
#define PROXY_HOSTS PROXY_FOLDER "/allowed-hosts"
#define PROXY_RECIPE PROXY_FOLDER "/Dockerfile"

#define PROXY_SERVICE "sandbox-proxy"
#define PROXY_NETWORK "sandbox"

/* Gives each its text, by its name. */
int everyday_read(struct arena *arena, const struct catalogue *catalogue, struct pairs *files,
                  struct error *err);
/* The lines that allowed-hosts has there. */
struct allowed_hosts everyday_hosts(struct arena *arena, struct pairs files);

/* What a project's own proxy is to do. */
struct proxy_wishes {
    struct allowed_hosts lines;
    struct texts unnamed;  /* keys whose placeholder the sandbox's own file does not give */
    struct texts services; /* that the sandbox reaches directly */
};
/* A copy of the files, changed for that. */
struct pairs everyday_adapt(struct arena *arena, struct pairs files,
                            const struct proxy_wishes *wishes);
/* Sentences with the commands of a working day. `start` and `stop` are the sandbox's own. */
struct texts everyday_steps(struct arena *arena, const char *start, const char *stop);
