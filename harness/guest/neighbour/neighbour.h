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
    /* Adds what is left to say to the report. May be null. */
    void (*finish)(void);
};
extern const struct resource resource_tasks, resource_disk;

/* main.c */
/* Has the neighbour try now. Returns 0 or an errno value. */
int neighbour_try(void);
pid_t neighbour_pid(void);
/* Adds a line to the report. A result of neighbour_try() is "works" or "fails" and why. */
void report_result(const char *when, int error);
void report_number(const char *name, long long number);
void report_text(const char *name, const char *text);
/* Calls the resource's `watch`, and waits until the next call is due. */
void watch_once(const struct resource *resource);

/* disk.c */
/* The bytes that the disk has lost since before the last look. */
long long disk_lost_room(void);

/* growth.c */
/* Returns -1 with errno set. */
int growth_prepare(void);
void growth_watch(void);
/* Reports the bytes that files gained with no sign of a limit; nothing, if it missed any. */
void growth_report(void);

/* limits.c */
/* The folder of a process's cgroup, which the caller frees. */
char *group_of(pid_t pid);
/* The verifier's processes and threads. */
long long count_tasks(void);
/* A limit on a process's tasks that leaves room for the neighbour's in the verifier at its full
 * size; 0 if it has none. */
long long protective_limit(pid_t pid);
