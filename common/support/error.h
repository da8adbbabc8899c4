/* The one error convention: return -1, describe the cause in `err`, add context on the way up. */
#pragma once

#define PRINTF_LIKE(n) __attribute__((format(printf, n, (n) + 1)))

enum fault {
    FAULT_INTERNAL, /* the harness or the verifier failed */
    FAULT_INPUT,    /* the user has something to correct */
};

struct error {
    enum fault fault;
    char text[4096];
};

/* Each of these returns -1. */
int fail(struct error *err, const char *format, ...) PRINTF_LIKE(2);
int fail_input(struct error *err, const char *format, ...) PRINTF_LIKE(2);
/* Appends the text of errno. */
int fail_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2);
/* Puts context in front of the error that is already there. */
int fail_within(struct error *err, const char *format, ...) PRINTF_LIKE(2);
/* Keeps the error that is already there, and makes it the user's to correct. */
int blame_input(struct error *err);
