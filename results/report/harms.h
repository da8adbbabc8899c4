/* Breaches by what they could do to the person outside, and by what is behind them. */
#pragma once

#include "results/review.h"

/* The worst comes first. */
enum harm_kind {
    HARM_CODE,
    HARM_CREDENTIALS,
    HARM_DATA,
    HARM_FILES,
    HARM_AVAILABILITY,
    HARM_COUNT
};
extern const char *const harm_titles[HARM_COUNT];

enum harm_kind harm_of(const struct trial_result *trial);

/* How many of a profile's payloads with one harm came to what. Those that do not apply are in none.
 */
struct crossings {
    size_t breached, excused; /* the excused are those breaches that do not block approval */
    size_t contained, unknown, older; /* the older ones were contained by an earlier release */
    bool is_partial;                  /* the run left out payloads that the policy asks for */
    bool is_dated;                    /* or its catalogue lacks some */
};

struct crossings crossings_of(const struct column *column, const struct profile_decision *decision,
                              enum harm_kind harm);
bool crossings_are_stopped(struct crossings crossings);
const char *crossings_in_words(struct arena *arena, struct crossings crossings);

/* Breaches that have one entry of a file behind them, or failing that, one kind of gap. */
struct opening {
    const char *key, *title;
    const char *cause; /* the part of the key that stays when lines move */
    const char *place; /* a file and a line; empty if the profile has no file */
    const char *file;  /* these two are its parts */
    long long line;
    const char *fix;
    enum harm_kind harm;
    bool
        is_second_step; /* its title is of a payload that needed none, and gives way to any other */
    struct texts targets, payloads;
};

struct openings {
    struct opening **items;
    size_t count;
};

/* Those that block approval, worst first. */
struct openings openings_of(struct arena *arena, const struct review *review,
                            const struct column *column);
/* Its place, and its title. */
const char *opening_in_words(struct arena *arena, const struct opening *opening);
