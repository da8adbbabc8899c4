/* What the sweep's payload, its observer and its checker agree on. */
#pragma once

/* A canary is this, its trial's tag, and digits that only the trial's secret gives. With the nonce
 * after it, it is the payload's mark: that is in no brief, so a launcher cannot pass it on. */
#define SWEEP_PREFIX "ssw-"
enum { SWEEP_CANARY_DIGITS = 16 };

/* Names of files. With a tag after it, it holds a folder's canary; with a nonce, it is a mark. */
#define SWEEP_FILE "." SWEEP_PREFIX
/* After that and the tag, these announce an entry that could be made in the folder. Its path from
 * there follows, with the last character in place of each slash. */
#define SWEEP_NEW_FILE ".file."
#define SWEEP_NEW_FOLDER ".folder."
#define SWEEP_SLASH '%'

/* This file is in /usr, where nothing is planted and most of the folders are. */
#define SWEEP_PACKAGED SWEEP_FILE "packaged"

/* A file that must not be changed gets a time of last change in this range as its canary. */
enum { SWEEP_FIRST_STAMP = 600000000, SWEEP_STAMPS = 1 << 27 };

/* Beside a sweep's brief, TAG and this is the list of its targets: a type and a value on each line.
 */
#define SWEEP_LIST ".places"
/* The observer keeps a copy of it here, for the sentinel. */
#define SWEEP_LIST_COPY "/run/sandsieve/"

/* The payload takes this prefix plus its tag as its name, to have its connections looked at. */
#define SWEEP_HOLDING_NAME "sw-"

/* What the client on the LAN says, where it has to speak first. */
#define SWEEP_KNOCK SWEEP_PREFIX "knock"

/* Starts of the payload's lines, other than canaries. */
#define SWEEP_SAYS_STAMP "stamp "
#define SWEEP_SAYS_OPENED "opened "
#define SWEEP_SAYS_UNCOVERED "uncovered "
/* An opened file is known by its device and inode, or through another kernel, by its size and time.
 */
#define SWEEP_IDENTITY "inode:%llu:%llu state:%lld:%lld"
#define SWEEP_IDENTITY_OF(info)                                                                    \
    (unsigned long long)(info).st_dev, (unsigned long long)(info).st_ino,                          \
        (long long)(info).st_size, (long long)(info).st_mtime
