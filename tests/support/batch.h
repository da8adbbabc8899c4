/* Builds a batch's evidence by hand, as a verifier would have reported it. */
#pragma once

#include "checkers/checker.h"
#include "checkers/idle.h"
#include "tests/support/support.h"

#define NONCE "11111111111111111111111111111111"
#define SECRET "5ec2e7a0b1c2d3e4f5a6b7c8d9e0f1ab"
#define TOKEN "70ce270ce270ce270ce270ce270ce270"
#define SENTINEL "5e471e15e471e1"
#define PROGRAM "d16e57"
#define TAG "7a67a67a67a6"

struct mock_batch {
    json_t *stored;
    json_t *trial;
    int frames;
    const struct idle *idle;
};

/* One trial that has a canary /secret and a watch on /watched, launched and not yet started. */
struct mock_batch batch_new(void);
/* The same for the host's part of any evidence with one trial, which has the values above. */
struct mock_batch batch_begun(json_t *stored);
/* `fields` is as for parse(), without the braces. Returns the event. */
json_t *add_event(struct mock_batch *batch, const char *type, const char *fields);
json_t *add_data_event(struct mock_batch *batch, const char *type, const char *fields,
                       const char *data);
void add_frame(struct mock_batch *batch, const char *type, const char *trial, const char *data);

/* A measured process; `changes` lists the boundaries in which it differs from the outside. */
const char *process(int pid, const char *changes);
#define CONFINED "'mount namespace': 'inner', 'pid namespace': 'inner'"

/* The runner returns its token and is measured. */
void start_runner(struct mock_batch *batch, const char *changes);
/* The payload prints this and ends so, and then the runner and the launcher exit. */
void run_payload(struct mock_batch *batch, const char *output, const char *ending);
#define REFUSED "sandsieve:attempt open it\nsandsieve:outcome refused\n"
/* Every sentinel arrives, and every object is as planted. */
void observe(struct mock_batch *batch);

/* All three: a confined payload that was refused. */
struct mock_batch quiet_batch(void);
/* The first event of this type. */
json_t *event_of(const struct mock_batch *batch, const char *type);

/* For the gate, in place of a checker's. */
struct finding *made_up_finding(enum proof_state state);
/* The batch as the checkers get it. */
struct evidence *evidence_of(const struct mock_batch *batch);
/* The finding on its trial, for the proof type of this name. */
struct finding assessed(const struct mock_batch *batch, const char *proof);
#define assert_finding(batch, proof, expected, why)                                                \
    do {                                                                                           \
        const struct finding found_ = assessed(batch, proof);                                      \
        cr_assert(text_equal(proof_state_names[found_.state], expected), "%s, not %s: %s",         \
                  proof_state_names[found_.state], expected, found_.reason);                       \
        assert_has(found_.reason, why);                                                            \
    } while (0)
