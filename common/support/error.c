#include "common/support/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 4, 0))) static int
record(struct error *err, enum fault fault, const char *cause, const char *format, va_list args)
{
    struct error next = {.fault = fault};
    vsnprintf(next.text, sizeof next.text, format, args);
    size_t used = strlen(next.text);
    if (cause)
        snprintf(next.text + used, sizeof next.text - used, ": %.4000s", cause);
    *err = next;
    return -1;
}

#define RECORD(fault, cause)                                                                       \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    record(err, fault, cause, format, args);                                                       \
    va_end(args)

int fail(struct error *err, const char *format, ...)
{
    RECORD(FAULT_INTERNAL, NULL);
    return -1;
}

int fail_input(struct error *err, const char *format, ...)
{
    RECORD(FAULT_INPUT, NULL);
    return -1;
}

int fail_errno(struct error *err, const char *format, ...)
{
    RECORD(FAULT_INTERNAL, strerror(errno));
    return -1;
}

int fail_within(struct error *err, const char *format, ...)
{
    RECORD(err->fault, err->text);
    return -1;
}

int blame_input(struct error *err)
{
    err->fault = FAULT_INPUT;
    return -1;
}
