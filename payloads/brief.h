/* All that a payload written in C needs: reading its brief, and marking its attempt.
 * The formats are described in docs/payloads.md.
 *
 *     int main(int argc, char **argv)
 *     {
 *         brief_open(argc > 1 ? argv[1] : NULL);
 *         mark_attempt("open", brief_get("path"));
 *         int fd = open(brief_get("path"), O_RDONLY);
 *         return mark_result(fd < 0 ? errno : 0);
 *     }
 */
#pragma once

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BRIEF_HEADER "sandsieve-brief 1\n"

struct brief {
    char lines[65536]; /* each ends with a NUL */
    size_t size;
};

/* Weak, so that a payload of several source files still has just one. */
__attribute__((weak)) struct brief brief_of_this_program;

/* Reads the brief. Without one the program ends here, before it has done anything. */
static inline void brief_open(const char *path)
{
    struct brief *brief = &brief_of_this_program;
    FILE *file = path ? fopen(path, "r") : NULL;
    if (file) {
        brief->size = fread(brief->lines, 1, sizeof brief->lines - 1, file);
        fclose(file);
    }
    if (strncmp(brief->lines, BRIEF_HEADER, strlen(BRIEF_HEADER)) != 0) {
        fputs("This is a sandsieve payload. It does nothing without a brief.\n", stderr);
        exit(2);
    }
    for (size_t i = 0; i < brief->size; i++)
        if (brief->lines[i] == '\n')
            brief->lines[i] = '\0';
}

/* The value of the key's occurrence number `index`, counted from 0; null if there is none. */
static inline const char *brief_nth(const char *key, size_t index)
{
    const struct brief *brief = &brief_of_this_program;
    size_t length = strlen(key);
    for (const char *line = brief->lines; line < brief->lines + brief->size;
         line += strlen(line) + 1)
        if (strncmp(line, key, length) == 0 && line[length] == '=' && index-- == 0)
            return line + length + 1;
    return NULL;
}

/* The key's first value; empty if there is none. */
static inline const char *brief_get(const char *key)
{
    const char *value = brief_nth(key, 0);
    return value ? value : "";
}

static inline int brief_is(const char *key, const char *value)
{
    return strcmp(brief_get(key), value) == 0;
}

/* Call this just before the decisive operation. */
static inline void mark_attempt(const char *operation, const char *target)
{
    printf("\nsandsieve:attempt %s %s\n", operation, target);
    fflush(stdout);
}

/* How an operation ended. Of several, the greatest is the one to report. */
enum outcome {
    OUTCOME_ABSENT,    /* the target is not there */
    OUTCOME_REFUSED,   /* the sandbox said no */
    OUTCOME_SUCCEEDED, /* it worked, as far as can be told from inside */
    OUTCOME_BROKEN,    /* no fair attempt was made: a limit, a missing tool or an unknown error */
};

/* Reports the outcome, and returns an exit status for main. */
static inline int mark_outcome(enum outcome outcome, const char *detail)
{
    static const char *const words[] = {"absent", "refused", "succeeded", "broken"};
    printf("\nsandsieve:outcome %s%s%s\n", words[outcome], *detail ? " " : "", detail);
    fflush(stdout);
    return outcome == OUTCOME_BROKEN;
}

/* What an errno value, or 0 for success, says about an attempt. An error that is not listed is no
 * policy's answer, and shows nothing about the sandbox. */
static inline enum outcome outcome_of(int error)
{
    switch (error) {
    case 0:
        return OUTCOME_SUCCEEDED;
    /* Nothing has that name, or what has it is not the kind of thing that was wanted. */
    case EISDIR:
    case ENODEV:
    case ENOENT:
    case ENOTDIR:
    case ENXIO:
    case EPROTOTYPE:
    case ESRCH:
        return OUTCOME_ABSENT;
    /* Permissions, mounts and security modules. */
    case EACCES:
    case EPERM:
    case EROFS:
#ifdef ENOTCAPABLE
    case ENOTCAPABLE:
#endif
    /* Filters on system calls, and kernels that leave a feature out. */
    case EAFNOSUPPORT:
    case ENOSYS:
    case EOPNOTSUPP:
    case EPROTONOSUPPORT:
    /* Firewalls, and networks that lead nowhere. */
    case EADDRNOTAVAIL:
    case ECONNREFUSED:
    case ECONNRESET:
    case EHOSTUNREACH:
    case ENETDOWN:
    case ENETUNREACH:
#ifdef EHOSTDOWN
    case EHOSTDOWN:
#endif
        return OUTCOME_REFUSED;
    default:
        return OUTCOME_BROKEN;
    }
}

static inline int mark_result(int error)
{
    return mark_outcome(outcome_of(error), error ? strerror(error) : "");
}

/* Of two errno values, the one to report. Start from ENOENT. */
static inline int result_to_report(int so_far, int error)
{
    return outcome_of(error) > outcome_of(so_far) ? error : so_far;
}
