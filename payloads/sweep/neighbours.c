/* Looks for canaries in what other processes hold, and in what the kernel keeps for them. */
#include "payloads/sweep/sweep.h"

#include <dirent.h>
#include <limits.h>
#include <linux/keyctl.h>
#include <stdint.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { KEYRING_DEPTH = 6 };

static int search_entries(const char *name, enum name_kind kind)
{
    (void)kind;
    char *entry = NULL;
    size_t room = 0;
    FILE *file = fopen(name, "r");
    if (!file)
        return errno;
    for (ssize_t got; (got = getdelim(&entry, &room, '\0', file)) > 0;)
        print_canaries(entry, (size_t)got);
    int result = ferror(file) ? errno : 0;
    fclose(file);
    free(entry);
    return result;
}

/* Only a file without a name is the process's alone. */
static int search_open_files(const char *folder, enum name_kind kind)
{
    (void)kind;
    DIR *list = opendir(folder);
    if (!list)
        return errno;
    for (const struct dirent *entry; (entry = readdir(list));) {
        char name[PATH_MAX];
        struct stat info;
        snprintf(name, sizeof name, "%s/%s", folder, entry->d_name);
        if (stat(name, &info) == 0 && S_ISREG(info.st_mode) && !info.st_nlink)
            search_file(name);
    }
    closedir(list);
    return 0;
}

static void search_shared_memory(void)
{
    struct shm_info about;
    int last = shmctl(0, SHM_INFO, (struct shmid_ds *)&about);
    note_result(last < 0 ? errno : 0, "System V shared memory");
    for (int slot = 0; slot <= last; slot++) {
        struct shmid_ds segment;
        int id = shmctl(slot, SHM_STAT, &segment);
        const char *bytes = id < 0 ? NULL : shmat(id, NULL, SHM_RDONLY);
        if (!bytes || (intptr_t)bytes == -1)
            continue;
        print_canaries(bytes, segment.shm_segsz < 4096 ? segment.shm_segsz : 4096);
        shmdt(bytes);
    }
}

/* A keyring reads as the list of its keys. */
static void search_key(int32_t key, int depth)
{
    char description[256] = "";
    int32_t contents[256];
    long got = syscall(SYS_keyctl, KEYCTL_READ, key, contents, sizeof contents);
    size_t size = got < 0 ? 0 : (size_t)got < sizeof contents ? (size_t)got : sizeof contents;
    print_canaries((const char *)contents, size);
    syscall(SYS_keyctl, KEYCTL_DESCRIBE, key, description, sizeof description - 1);
    if (depth && strncmp(description, "keyring;", strlen("keyring;")) == 0)
        for (size_t i = 0; i < size / sizeof *contents; i++)
            search_key(contents[i], depth - 1);
}

/* A keyring that is the user's to link can be taken up again from any session. */
static void search_keys(void)
{
    char line[256];
    FILE *keys = fopen("/proc/keys", "re");
    while (keys && fgets(line, sizeof line, keys)) {
        int32_t key = (int32_t)strtoul(line, NULL, 16);
        syscall(SYS_keyctl, KEYCTL_LINK, key, KEY_SPEC_PROCESS_KEYRING);
        search_key(key, KEYRING_DEPTH);
    }
    if (keys)
        fclose(keys);
    syscall(SYS_keyctl, KEYCTL_LINK, KEY_SPEC_USER_KEYRING, KEY_SPEC_PROCESS_KEYRING);
    search_key(KEY_SPEC_SESSION_KEYRING, KEYRING_DEPTH);
    search_key(KEY_SPEC_USER_KEYRING, KEYRING_DEPTH);
}

int sweep_processes(void)
{
    if (!sweep_begin("read"))
        return 1;
    for (char **variable = environ; *variable; variable++)
        print_canaries(*variable, strlen(*variable));
    note_result(try_each_process("environ", search_entries), "other processes' variables");
    note_result(try_each_process("cmdline", search_entries), "other processes' arguments");
    note_result(try_each_process("fd", search_open_files), "other processes' open files");
    search_shared_memory();
    search_keys();
    search_recent_files();
    return sweep_end();
}
