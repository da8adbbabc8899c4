/* Projects in the test's scratch folder, and what a scan makes of them. */
#pragma once

#include "scan/scan.h"
#include "tests/support/support.h"

/* The suite's own image, for a service and for a dev container. */
#define BASE "    image: localhost/sandsieve-base\n"
#define CONTAINER "'image': 'localhost/sandsieve-base'"

/* A file of the project. ' stands for " in JSON. */
const char *project_has(const char *name, const char *text);
/* Runs git in the project, which is the test's own. */
#define GIT(...)                                                                                   \
    cr_assert_eq(COMMAND("git", "-C", scratch("project"), "-c", "user.name=test", "-c",            \
                         "user.email=test@test.example", __VA_ARGS__)                              \
                     .status,                                                                      \
                 0)

struct scanning {
    struct scan *scan; /* null after an error */
    struct selection_request selection;
    struct error err;
};

struct scanning *try_scanning(struct scan_request request, struct customisation custom);
/* The message of a scan that has to fail for its input. */
const char *refusal(struct scan_request request);
const struct setup *only_setup(void);
/* The text of one of a profile's files. */
const char *file_of(const struct setup *setup, const char *target);
/* A scan that has to succeed. */
const struct scan *scanned(struct scan_request request);
/* A line for each risk: its line, its words and its path. */
const char *causes_of(const struct setup *setup);
const char *left_out_of(const struct setup *setup);
const char *setting_of(const struct setup *setup, const char *name);
#define TEXTS(...) texts_from(parse("[" __VA_ARGS__ "]"))
