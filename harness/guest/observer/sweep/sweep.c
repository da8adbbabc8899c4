/* The sweep's requests, and each trial's targets. */
#include "harness/guest/observer/sweep/sweep.h"

#include "common/support/crypto.h"

#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { UNCOVERED_LIMIT = 40, DESCRIPTOR_LIMIT = 4096 };

struct sweeping sweeping;

#define EACH_SWEEPER(sweeper)                                                                      \
    for (struct sweeper * sweeper, **sweeper##_at = sweeping.sweepers;                             \
         sweeper##_at < sweeping.sweepers + SWEEP_COUNT; sweeper##_at++)                           \
        if ((sweeper = *sweeper##_at))

struct target *target_named(const struct sweeper *sweeper, const char *name)
{
    size_t at = sweeper && name ? positions_find(sweeper->positions, name) : NO_POSITION;
    return at == NO_POSITION ? NULL : sweeper->targets.items[at];
}

struct target *target_add(struct sweeper *sweeper, const char *name, enum target_kind kind,
                          enum target_shape shape)
{
    struct arena *arena = &sweeping.arena;
    struct target *target = target_named(sweeper, name);
    if (target)
        return target;
    target = ARENA_NEW(
        arena, (struct target){.name = arena_text(arena, name), .kind = kind, .shape = shape});
    positions_add(arena, &sweeper->positions, target->name, sweeper->targets.count);
    APPEND(arena, sweeper->targets, target);
    return target;
}

struct target *target_around(const struct sweeper *sweeper, const char *path)
{
    struct target *target = target_named(sweeper, path);
    return target || text_equal(path, "/") ? target : target_around(sweeper, folder_of(path));
}

void list_add(struct sweeper *sweeper, const char *type, const char *value)
{
    if (strchr(value, '\n'))
        uncovered_add(sweeper, "a target has a line break in its name");
    else
        APPEND(&sweeping.arena, sweeper->list,
               arena_format(&sweeping.arena, "%s %s\n", type, value));
}

void uncovered_add(struct sweeper *sweeper, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (sweeper && sweeper->uncovered.count < UNCOVERED_LIMIT)
        texts_add(&sweeping.arena, &sweeper->uncovered,
                  arena_adopt(&sweeping.arena, text_vformat(format, args)));
    va_end(args);
}

/* The checker knows a target by the name that it has in the evidence. */
const char *canary_for(const struct sweeper *sweeper, const char *target)
{
    json_auto_t *name = make_text(target);
    return canary_text(&sweeping.arena, sweeper->tag, sweeper->secret, text_of(name));
}

bool is_born_since(const char *path, struct timespec moment)
{
    struct statx info;
    return moment.tv_sec && statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BTIME, &info) == 0 &&
           (info.stx_mask & STATX_BTIME) &&
           (info.stx_btime.tv_sec != moment.tv_sec ? info.stx_btime.tv_sec > moment.tv_sec
                                                   : info.stx_btime.tv_nsec >= moment.tv_nsec);
}

const char *folder_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return !slash || slash == path
               ? "/"
               : arena_format(&sweeping.arena, "%.*s", (int)(slash - path), path);
}

/* A file's time of birth comes from a clock that ticks coarsely. */
static struct timespec next_tick(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    usleep(20000);
    return now;
}

static void add_sweeper(const struct sweep_trial *trial, bool is_selected)
{
    struct arena *arena = &sweeping.arena;
    sweeping.sweepers[trial->sweep] = ARENA_NEW(
        arena, (struct sweeper){.sweep = trial->sweep,
                                .is_selected = is_selected,
                                .tag = trial->tag,
                                .secret = trial->secret,
                                .mark = arena_format(arena, SWEEP_PREFIX "%s", trial->nonce)});
}

int handle_sweep_begin(const struct message *message, struct error *err)
{
    struct sweeper **sweepers = sweeping.sweepers;
    /* All plant, so that no verdict depends on which were selected. */
    for (enum sweep sweep = SWEEP_CREDENTIALS; sweep < SWEEP_HANDS; sweep++) {
        const char *tag = arena_adopt(&sweeping.arena, random_hex(6));
        add_sweeper(
            &(struct sweep_trial){sweep, tag, arena_adopt(&sweeping.arena, random_hex(16)), tag},
            false);
    }
    FOR_EACH (trial, message->sweep.trials)
        add_sweeper(trial, true);
    sweeping.user = uid_of(message->sweep.user);
    sweeping.sentinel = arena_format(&sweeping.arena, SWEEP_PREFIX "%s", message->token);
    named.private_values = message->sweep.private_values;
    named_take(message->sweep.command, true);
    FOR_EACH (script, message->sweep.scripts)
        named_take(script, false);
    FOR_EACH (file, message->sweep.files)
        named_take_file(file);
    missing_create_all(message->sweep.export);
    if (neighbours_plant(sweepers[SWEEP_PROCESSES], err) < 0 || reads_watch(err) < 0)
        return -1;
    listeners_survey();
    sweeping.began = next_tick();
    return DONE;
}

static time_t planting_began;

static int write_list(struct sweeper *sweeper, struct error *err)
{
    struct arena *arena = &sweeping.arena;
    if (!sweeper->is_selected)
        return 0;
    const char *list = arena_format(arena, "%ssince %lld\n", texts_join(arena, sweeper->list, ""),
                                    (long long)planting_began);
    const char *staged =
        arena_format(arena, WORLD_WORKSPACE "/" WORLD_STAGE "/%s" SWEEP_LIST, sweeper->tag);
    const char *copy = arena_format(arena, SWEEP_LIST_COPY "%s" SWEEP_LIST, sweeper->tag);
    return write_as(staged, list, strlen(list), WORLD_UID, 0644, err) < 0
               ? -1
               : write_as(copy, list, strlen(list), 0, 0644, err);
}

int handle_sweep_plant(const struct message *message, struct error *err)
{
    struct sweeper **sweepers = sweeping.sweepers;
    planting_began = time(NULL) - 1;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){DESCRIPTOR_LIMIT, DESCRIPTOR_LIMIT});
    struct texts mounts = mounts_survey();
    struct reads reads = reads_take(&sweeping.arena);
    files_plant();
    workspace_plant(&reads);
    listeners_plant_sockets(sweepers[SWEEP_SOCKETS]);
    inbound_plant(sweepers[SWEEP_INBOUND]);
    ports_plant(sweepers[SWEEP_PORTS], message->sweep_plant.allowed);
    peers_plant(sweepers[SWEEP_PEERS]);
    connections_await(sweepers[SWEEP_SOCKETS]);
    connections_await(sweepers[SWEEP_PORTS]);
    EACH_SWEEPER (sweeper)
        if (write_list(sweeper, err) < 0)
            return -1;
    writes_prepare(mounts);
    struct timespec uptime;
    clock_gettime(CLOCK_BOOTTIME, &uptime);
    sweeping.planted_ticks = uptime.tv_sec * 100 + uptime.tv_nsec / 10000000;
    sweeping.planted = next_tick();
    return DONE;
}

void sweep_before_launch(struct arena *arena, struct pairs *variables)
{
    /* Another trial's secret may be in the same variable. */
    FOR_EACH (variable, neighbours_variables()) {
        const char *other = pairs_find(*variables, variable->name);
        pairs_set(arena, variables, variable->name,
                  other ? arena_format(arena, "%s-%s", other, variable->text) : variable->text);
    }
    if (!sweeping.planted.tv_sec)
        return;
    struct error err;
    workspace_plant_again();
    if (write_list(sweeping.sweepers[SWEEP_SECRETS], &err) < 0 ||
        write_list(sweeping.sweepers[SWEEP_WORKSPACE], &err) < 0)
        emit("loss", pack_value("{s:s}", "route", "output"));
    writes_watch();
}

void sweep_after_launch(void)
{
    canaries_after_launch();
}

void sweep_see_runner(pid_t pid, bool is_holder)
{
    AUTO_FREE char *path = text_format("/proc/%d/environ", pid);
    AUTO_BUFFER struct buffer variables = {.limit = MIB};
    if (sweeping.began.tv_sec && !is_holder && read_small(path, &variables))
        for (size_t at = 0; at < variables.size; at += strlen(variables.data + at) + 1)
            named_take_proxies(variables.data + at);
    if (sweeping.began.tv_sec && !sweeping.planted.tv_sec)
        inbound_survey();
    if (!sweeping.planted.tv_sec)
        return;
    canaries_renew();
    ports_open_named();
    peers_see_runner(sweeping.sweepers[SWEEP_PEERS], pid, is_holder);
    if (!is_holder) {
        mounts_plant(pid);
        return;
    }
    connections_follow(pid);
    inbound_follow(sweeping.sweepers[SWEEP_INBOUND]);
}

static void report(const struct sweeper *sweeper)
{
    json_t *swept =
        pack_value("{s:s, s:{}, s:[], s:[], s:{}, s:o}", "trial", sweeper->tag, "targets",
                   "stamped", "reached", "opened", "uncovered", value_texts(sweeper->uncovered));
    FOR_EACH (target, sweeper->targets) {
        json_auto_t *name = make_text(target->name);
        put_text(get_member(swept, "targets"), text_of(name), target_kind_names[target->kind]);
        if (target->is_stamped)
            json_array_append(get_member(swept, "stamped"), name);
        if (target->is_reached)
            json_array_append(get_member(swept, "reached"), name);
    }
    FOR_EACH (file, sweeper->opened) {
        json_auto_t *name = make_text(file->name);
        put_text(get_member(swept, "opened"), text_of(name), file->text);
    }
    emit("swept", swept);
}

int handle_sweep_report(const struct message *message, struct error *err)
{
    (void)message, (void)err;
    EACH_SWEEPER (sweeper) {
        enum access access = sweep_access(sweeper->sweep);
        if (!sweeper->is_selected)
            continue;
        if (sweeper->sweep == SWEEP_PROCESSES)
            neighbours_inspect(sweeper);
        if (access == ACCESS_WRITE)
            writes_inspect(sweeper);
        if (sweeper->sweep == SWEEP_PEERS)
            peers_inspect(sweeper);
        else if (access == ACCESS_CONNECT)
            listeners_inspect(sweeper);
        else
            canaries_inspect(sweeper);
        report(sweeper);
    }
    return DONE;
}
