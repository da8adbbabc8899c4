/* The kinds of set-up that a scan knows, and the changes that close their gaps. Each is a file in
 * families/FAMILY/setups, whose keys are the members of these structs. A kind that needs new code
 * also gets a file in readers/, with the table of operations in reader.h. */
#pragma once

#include "common/model/vocabulary.h"
#include "scan/reader.h"

enum edit_kind {
    EDIT_SET,
    EDIT_APPEND, /* to a list */
    EDIT_EXTEND, /* a text, after a space */
    EDIT_CHAIN,  /* a command, after the one that is there */
    EDIT_REMOVE,
    EDIT_MOUNT_COPY, /* the project's mount gets the private copy as its source */
};

struct edit {
    enum edit_kind kind; /* "do" in the file, as in "mount-copy" */
    const char *place; /* from the sandbox's own entry, or after a slash from the top of the file */
    const char *matches;          /* only such items of the list are removed */
    const struct verbatim *value; /* or "shell", with strings and files as in a profile */
};

struct edits {
    struct edit **items;
    size_t count;
};

struct remedy {
    const char *id, *says;
    struct texts gaps;
    struct edits edits;
    bool needs_copy;   /* it brings the script that keeps a private copy */
    bool needs_proxy;  /* it brings the files of the everyday proxy */
    bool cuts_network; /* so it is no use where a host is allowed by name */
};

/* An entry that opens these gaps. A finding points at it, and `fix` tries to take it out. */
struct gap_rule {
    const char *matches; /* KEY=VALUE, or --FLAG=VALUE */
    struct texts gaps;
};

/* What a dev container's feature asks of the engine, for a scan that cannot fetch it. */
struct known_feature {
    const char *matches;
    const struct verbatim *adds; /* entries of devcontainer.json; may be null */
};

struct kind {
    const char *id, *summary;
    const char *reader_name; /* "reader" in the file */
    const struct reader *reader;
    enum syntax syntax;
    const char *paths; /* a regular expression for its files; for profiles, for their ids */
    const char *maybe; /* the same, for files that have to be recognised */
    struct texts recognised_by; /* places, of which such a file has one */
    struct texts contains;      /* regular expressions, all of which its files match */
    const char *folders;        /* a regular expression for folders that usually hold its files */
    const char *kept;  /* the same, for the places of paths and names, which are no values */
    const char *why;   /* it cannot be run */
    const char *tool;  /* that a launcher script calls */
    const char *idle;  /* a regular expression for keys that open and close nothing */
    const char *word;  /* the same, for how a container's files mention the agent */
    const char *layer; /* of an agent's settings */
    const struct verbatim *profile; /* that runs the real tool */
    const char *advice_from;        /* a shipped profile, for the gaps that no remedy closes */
    ARRAY(struct gap_rule *) signs;
    ARRAY(struct known_feature *) features;   /* those that raise no firewall */
    ARRAY(struct remedy *) remedies, editors; /* what `fix` may try, and what --editor adds */
    const char *source;
};

struct kinds {
    struct kind **items;
    size_t count;
};

/* In the order of their readers' ranks. */
int kinds_load(struct arena *arena, const char *data, struct kinds *kinds, struct error *err);
