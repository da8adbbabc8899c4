/* Which of a project's files can change a verdict. Whatever is in doubt counts. */
#pragma once

#include "scan/scan.h"

enum weight { COUNTS_NOT, COUNTS_BY_NAME, COUNTS_BY_CONTENTS };

struct counted_file {
    const struct project_file *file;
    const char *word; /* the last in its name */
    enum weight weight;
    bool is_followed; /* what it names counts too */
};

struct counted_files {
    struct counted_file **items;
    size_t count;
};

/* The files whose names end in one word, and those that have an ending after it. */
struct namesakes {
    struct counted_files files, stems;
};

struct counting {
    struct arena *arena;
    const struct scan *scan;
    const struct project_copy *project;
    struct counted_files files, by_word; /* all, in the order of their paths and of their words */
    struct positions mentioned;          /* the words whose namesakes count already */
    struct texts bases;                  /* folders from which any text may name a path */
    struct counted_files to_follow;      /* scripts that something counted may run */
    int links;                           /* how many lead to what is being counted */
    const char *why_all;                 /* every file counts; null if not */
};

/* What the launches of a run were seen to take from the project, by paths of the test VM. */
struct launch_reads {
    struct texts paths, folders;
    struct positions names; /* each after a slash: files that were read in an unknown folder */
    bool is_whole;
};

/* counting.c */
const struct counting *count_files(struct arena *arena, const struct scan *scan,
                                   const struct plan *plan, const struct launch_reads *reads);

/* index.c */
struct counting *counting_new(struct arena *arena, const struct scan *scan);
/* Each returns null or nothing if the project has none. */
struct counted_file *counted_at(const struct counting *counting, const char *path);
struct counted_files counted_beneath(const struct counting *counting, const char *folder);
struct namesakes namesakes_of(const struct counting *counting, const char *word);
/* Neither ever lowers a weight. What a link leads to counts as the link does. */
void count_file(struct counting *counting, struct counted_file *counted, enum weight weight);
void count_folder(struct counting *counting, const char *folder, enum weight weight);
/* Only the first reason is kept. */
void count_all(struct counting *counting, const char *why);
/* False if it is no regular file with text in it. */
bool counted_text(struct counting *counting, const struct counted_file *counted,
                  struct buffer *text);

/* naming.c. Counts the set-ups' own files and folders, and all that they name. */
void count_named(struct counting *counting);
bool is_build_file(const char *path);
bool is_prose(const char *path);
/* Whether it is this release's copy.sh, which hands the project over and obeys none of it. */
bool is_shipped_script(const struct counting *counting, const char *path, const char *text);
