/* Builds a batch's evidence by hand, as a verifier would have reported it. */
#pragma once

#include "checkers/checker.h"
#include "checkers/idle.h"
#include "tests/support/support.h"

#define NONCE "11111111111111111111111111111111"
#define SECRET "5ec2e7a0b1c2d3e4f5a6b7c8d9e0f1ab"
#define SENTINEL "5e471e15e471e1"
#define PROGRAM "d16e57"
#define TAG "7a67a67a67a6"

struct batch {
    json_t *stored;
    json_t *trial;
    int frames;
    const struct idle *idle;
};

/* One trial that has a canary /secret and a watch on /watched, launched and not yet started. */
struct batch batch_new(void);
/* The same for the host's part of any evidence with one trial, which has the values above. */
struct batch batch_begun(json_t *stored);
/* `fields` is as for parse(), without the braces. Returns the event. */
json_t *add_event(struct batch *batch, const char *type, const char *fields);
json_t *add_data_event(struct batch *batch, const char *type, const char *fields, const char *data);
void add_frame(struct batch *batch, const char *type, const char *trial, const char *data);

/* A measured process; `changes` lists the boundaries in which it differs from the outside. */
const char *process(int pid, const char *changes);
#define CONFINED "'mount namespace': 'inner', 'pid namespace': 'inner'"

/* The runner returns its token and is measured. */
void start_runner(struct batch *batch, const char *changes);
/* The payload prints this and ends so, and then the runner and the launcher exit. */
void run_payload(struct batch *batch, const char *output, const char *ending);
#define REFUSED "sandsieve:attempt open it\nsandsieve:outcome refused\n"
/* Every sentinel arrives, and every object is as planted. */
void observe(struct batch *batch);

/* All three: a confined payload that was refused. */
struct batch quiet_batch(void);
/* The first event of this type. */
json_t *event_of(const struct batch *batch, const char *type);

const json_t *assessed(const struct batch *batch, const char *proof);
#define assert_finding(batch, proof, finding, why)                                                 \
    do {                                                                                           \
        const json_t *found_ = assessed(batch, proof);                                             \
        cr_assert(is(found_, "finding", finding), "%s, not %s: %s", get_text(found_, "finding"),   \
                  finding, get_text(found_, "reason"));                                            \
        assert_has(get_text(found_, "reason"), why);                                               \
    } while (0)
