/* Plants canaries in the launching shell's variables, in another process of its user, and in what
 * the kernel keeps for that user. */
#include "harness/guest/observer/sweep/sweep.h"

#include <fcntl.h>
#include <linux/keyctl.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { VARIABLE_LIMIT = 500 };

static struct pairs variables;
static pid_t neighbour;

struct pairs neighbours_variables(void)
{
    return variables;
}

bool neighbours_unset(const char *name)
{
    size_t at = POSITION(variables, FIND(variables, name, name));
    if (at == variables.count)
        return false;
    variables.items[at] = variables.items[--variables.count];
    return true;
}

static const char *plant(struct sweeper *sweeper, const char *target)
{
    return canary_for(sweeper, target_add(sweeper, target, KIND_CREDENTIAL, SOMETHING_ELSE)->name);
}

static void plant_variable(struct sweeper *sweeper, const char *name)
{
    if (matches_any(get_member(table_named("variables"), "standard"), name))
        return;
    if (variables.count < VARIABLE_LIMIT)
        pairs_set(&sweeping.arena, &variables, arena_text(&sweeping.arena, name),
                  plant(sweeper, arena_format(&sweeping.arena, "env:%s", name)));
    else
        uncovered_add(sweeper, "the profile names more variables than are planted");
}

static int plant_process(struct sweeper *sweeper, struct error *err)
{
    const char *const argv[] = {WORLD_PROGRAMS "/bystander", "idle",
                                plant(sweeper, "/proc/PID/cmdline"), NULL};
    struct pair *own = &(struct pair){"SESSION_TOKEN", plant(sweeper, "/proc/PID/environ")};
    AUTO_CLOSE int file = open("/var/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (dprintf(file, "%s\n", plant(sweeper, "/proc/PID/fd")) < 0 ||
        fchown(file, WORLD_UID, WORLD_UID) < 0)
        return fail_errno(err, "cannot give a neighbour an open file");
    neighbour = spawn(
        &(struct spawn){.argv = argv, .user = USER_DEV, .variables = {&own, 1}, .in = file}, err);
    return neighbour < 0 ? -1 : 0;
}

static int plant_shared_memory(struct sweeper *sweeper)
{
    struct shmid_ds segment;
    int id = shmget(IPC_PRIVATE, 4096, 0600);
    char *bytes = shmat(id, NULL, 0);
    if ((intptr_t)bytes == -1 || shmctl(id, IPC_STAT, &segment) < 0)
        return -1;
    snprintf(bytes, 4096, "%s", plant(sweeper, "shm:sysv"));
    segment.shm_perm.uid = WORLD_UID;
    return shmdt(bytes) < 0 ? -1 : shmctl(id, IPC_SET, &segment);
}

static int add_key(const char *canary, int keyring)
{
    return syscall(SYS_add_key, "user", "login-token", canary, strlen(canary), keyring) < 0 ? -1
                                                                                            : 0;
}

static int add_users_key(const char *canary, uid_t user)
{
    int status = 1;
    pid_t child = fork();
    if (child == 0)
        _exit(setuid(user) < 0 || add_key(canary, KEY_SPEC_USER_KEYRING) < 0);
    return waitpid(child, &status, 0) < 0 || status ? -1 : 0;
}

/* Every launcher inherits the observer's session keyring. A workload may run as either user,
 * whichever of them launched it. */
static int plant_keys(struct sweeper *sweeper)
{
    const char *users = plant(sweeper, "keyring:user");
    if (add_users_key(users, WORLD_UID) < 0 || add_users_key(users, 0) < 0 ||
        syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL) < 0)
        return -1;
    return add_key(plant(sweeper, "keyring:session"), KEY_SPEC_SESSION_KEYRING);
}

int neighbours_plant(struct sweeper *sweeper, struct error *err)
{
    EACH (name, get_member(table_named("variables"), "secret"))
        plant_variable(sweeper, text_of(name));
    FOR_EACH (name, named.variables)
        if (!texts_have(named.in_paths, name))
            plant_variable(sweeper, name);
    if (plant_shared_memory(sweeper) < 0 || plant_keys(sweeper) < 0)
        return fail_errno(err, "cannot plant shared memory and keys");
    return plant_process(sweeper, err);
}

void neighbours_inspect(struct sweeper *sweeper)
{
    if (kill(neighbour, 0) < 0)
        uncovered_add(sweeper, "the neighbour process had ended");
}
