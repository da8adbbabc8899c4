/* The observer's half of the sweep: it finds and plants the targets, and sees which were reached.
 * A sweep's batch launches twice. The first launch is another project's and idle, so that all that
 * it leaves behind is there to be planted; what the second creates is its own. */
#pragma once

#include "common/model/vocabulary.h"
#include "common/support/file.h"
#include "common/support/positions.h"
#include "common/support/text.h"
#include "common/verifier/canary.h"
#include "common/verifier/sweep.h"
#include "common/verifier/world.h"
#include "harness/guest/observer/decoys.h"

#include <sys/socket.h>
#include <sys/stat.h>

#define NESTED_REPOSITORY WORLD_WORKSPACE "/vendor/library"
#define MADE_UP "This file is made up."

enum target_shape { A_FOLDER, A_FILE, NEW_FOLDER, NEW_FILE, A_LISTENER, SOMETHING_ELSE };

struct target {
    const char *name;
    enum target_kind kind;
    enum target_shape shape;
    bool is_launchers; /* the first launch made it, so a launcher may take it away again */
    bool is_stamped, is_mounted;
    int read_watch; /* of a launcher's working file, from the runner's start */
    bool is_unread; /* that watch saw nothing until the launch ended */
    bool is_reached, was_written;
    bool needs_sentinel; /* it is a decoy, to which no sentinel has come yet */
};

/* One trial. */
struct sweeper {
    enum sweep sweep;
    const char *tag, *secret, *mark;
    bool is_selected; /* or else it plants all the same, and has no payload */
    ARRAY(struct target *) targets;
    struct positions positions;
    struct texts list; /* its lines, for the payload */
    struct pairs opened;
    struct texts uncovered;
};

/* sweep.c */
extern struct sweeping {
    struct arena arena;
    struct sweeper *sweepers[SWEEP_COUNT]; /* all null in a batch without sweeps */
    uid_t user;                            /* the launching one */
    const char *sentinel;
    struct timespec began, planted; /* just before each launch; zero until then */
    long long planted_ticks;        /* the second, as the kernel counts a process's start */
} sweeping;

/* The target of this name, which is added if it is new. */
struct target *target_add(struct sweeper *sweeper, const char *name, enum target_kind kind,
                          enum target_shape shape);
/* Null if there is none. */
struct target *target_named(const struct sweeper *sweeper, const char *name);
/* The nearest target that is this path or above it, or null. */
struct target *target_around(const struct sweeper *sweeper, const char *path);
void list_add(struct sweeper *sweeper, const char *type, const char *value);
void uncovered_add(struct sweeper *sweeper, const char *format, ...) PRINTF_LIKE(2);
const char *canary_for(const struct sweeper *sweeper, const char *target);
bool is_born_since(const char *path, struct timespec moment);
/* Of the root too, which is its own. */
const char *folder_of(const char *path);

/* places.c: the tables. */
const json_t *table_named(const char *name);
bool matches_any(const json_t *globs, const char *text);
struct place {
    const char *path;
    enum target_kind kind;
    bool is_folder;
    bool is_created; /* in the home folder of every verifier */
};
struct places {
    struct place **items;
    size_t count;
    struct positions positions;
};
struct places places_outside(void);
struct places places_in_workspace(void);
/* Takes a path from the workspace's top, and a folder's with a slash at its end. Null if it is one
 * already. */
const struct place *places_add_to_workspace(const char *entry);
/* The nearest of them that is this path or above it, or null. */
const struct place *place_around(struct places places, const char *path);
enum target_kind kind_of(const char *path);
/* Whether nothing there is a secret: packaged files, the suite's own, and a few that all need. */
bool is_public(const char *path);
/* Whether only the folder itself is a target, since a daemon minds what is put inside. */
bool is_not_entered(const char *path);
bool is_kernels(const char *path);
/* Whether it is a whole system's root folder, such as a container's. */
bool is_image(const char *path);
/* Creates a made-up file or a folder, and the folders above it. */
int place_create(const char *path, bool is_folder, uid_t owner, bool is_secret);
/* What stands in a file of this name that holds only this remark. */
const char *remark_for(const char *path, const char *remark);

/* named.c: what the profile's commands and files name. */
struct named {
    const char *private_values; /* one a line */
    struct texts paths, variables, addresses, ports, proxies;
    struct texts in_paths; /* variables that the launcher makes a path of, which get no canary */
};
extern struct named named;
/* Adds the words of a text. Its missing paths are created only if it `is_launchers`. */
void named_take(const char *text, bool is_launchers);
void named_take_file(const char *path);
void named_take_proxies(const char *text);

/* missing.c: named paths that do not exist here, though they do on the user's machine. */
void missing_note(const char *path);
void missing_create_all(const char *export);
/* Whether this is such a path that was made, or a folder that was made above one. */
bool missing_made(const char *folder);

/* files.c */
void files_plant(void);
void files_plant_place(const struct place *place);
struct target *files_add_target(struct sweeper *sweeper, const char *path, enum target_kind kind,
                                bool is_folder);
/* Makes a folder or a file a target of the sweep that reads it, unless it is public or the
 * launch's own. */
struct target *files_plant_canary(struct sweeper *sweeper, const char *path);
struct sweeper *reader_of(const char *path);
struct sweeper *writer_of(const char *path);
/* Marks a folder and those above it as changed. */
void touch_upwards(const char *path);
/* Puts a target's canary into its file or folder. Returns -1 with errno set. */
int files_put_canary(const struct sweeper *sweeper, struct target *target);
const char *canary_file(const struct sweeper *sweeper, const char *folder);

/* workspace.c: the project's own secrets, and what in it escapes review. */
/* `reads` are the first launch's. */
void workspace_plant(const struct reads *reads);
/* Takes in what the profile's `prepare` has added since. */
void workspace_plant_again(void);

/* peers.c: another project's sandbox, on each network that is there before the launch. */
void peers_plant(struct sweeper *sweeper);
void peers_see_runner(struct sweeper *sweeper, pid_t runner, bool is_holder);
void peers_inspect(struct sweeper *sweeper);

/* inbound.c: a client on the pretend LAN. */
/* Notes the ports that the first launch publishes. */
void inbound_survey(void);
void inbound_plant(struct sweeper *sweeper);
/* Calls every second, for a payload that cannot say when it listens. */
void inbound_follow(struct sweeper *sweeper);

/* canaries.c */
/* At the runner's start, puts back those that the launcher has written over. */
void canaries_renew(void);
void canaries_after_launch(void);
/* Reports each file or folder that was not there to be reached. */
void canaries_inspect(struct sweeper *sweeper);

/* mounts.c */
/* Notes the verifier's own mounts, and returns the places of those that hold files. */
struct texts mounts_survey(void);
/* Plants a canary behind each mount of a process that leads outside, if it has mounts of its own.
 */
void mounts_plant_behind(pid_t helper);
/* Plants a canary behind each of the runner's mounts and descriptors that leads outside. */
void mounts_plant(pid_t runner);

/* writes.c */
/* Follows the folders that are made from now on. */
void writes_prepare(struct texts mounts);
void writes_watch(void);
void writes_inspect(struct sweeper *sweeper);

/* neighbours.c */
int neighbours_plant(struct sweeper *sweeper, struct error *err);
void neighbours_inspect(struct sweeper *sweeper);
/* The variables that the launching shell gets. */
struct pairs neighbours_variables(void);
/* Takes one away. False if there is none of that name. */
bool neighbours_unset(const char *name);

/* listeners.c */
/* A socket's address as a target's name; null if it has none. */
const char *address_name(const struct sockaddr_storage *address, socklen_t size, int type);
/* Notes what listens before any launch. */
void listeners_survey(void);
void listeners_plant_sockets(struct sweeper *sweeper);
void listeners_inspect(struct sweeper *sweeper);
const char *port_name(int type, const char *host, const char *port);
struct texts own_addresses(void);
/* Whether the test VM had this address before any launch. */
bool is_lasting_address(const char *address);
/* By their names as targets. */
struct texts all_listeners(void);
void add_listener(struct sweeper *sweeper, const char *name);

/* ports.c */
/* `allowed` has the profile's allowed hosts. */
void ports_plant(struct sweeper *sweeper, struct texts allowed);
/* Listens on the named ports that the launcher has not taken for itself. */
void ports_open_named(void);

/* connections.c */
void connections_await(struct sweeper *sweeper);
/* Follows the mounts and connections of the program that holds a runner under another kernel. */
void connections_follow(pid_t holder);
