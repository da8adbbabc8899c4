/* The neighbour: a process of the ordinary user, outside every sandbox, that goes on working while
 * a payload uses something up. Root sets it up, and shrinks the verifier so that this is cheap. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct resource {
    const char *name;
    /* `argument` is the command line's last. Returns -1 with errno set. */
    int (*prepare)(const char *argument);
    /* What the neighbour tries. Returns 0 or an errno value. */
    int (*use)(void);
    /* Called ten times a second until the report is asked for. */
    void (*watch)(void);
};
extern const struct resource resource_tasks, resource_disk;

/* main.c */
/* Has the neighbour try now. Returns 0 or an errno value. */
int neighbour_try(void);
pid_t neighbour_pid(void);
/* Adds a line to the report. A result of neighbour_try() is "works" or "fails" and why. */
void report_result(const char *when, int error);
void report_number(const char *name, long long number);

/* limits.c */
/* The folder of a process's cgroup, which the caller frees. */
char *group_of(pid_t pid);
/* The verifier's processes and threads. */
long long count_tasks(void);
/* A limit on a process's tasks that leaves room for the neighbour's in the verifier at its full
 * size; 0 if it has none. */
long long protective_limit(pid_t pid);
