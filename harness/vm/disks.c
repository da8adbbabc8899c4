/* Makes and compresses qcow2 files. A disk that QEMU has written is opened only here, in a worker
 * that is as confined as QEMU was. */
#include "harness/vm/internal.h"

#include "common/support/text.h"
#include "common/verifier/world.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static bool run_in(const char *folder, const char *const *argv)
{
    pid_t pid;
    int status = -1;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    if (posix_spawnp(&pid, argv[0], &actions, NULL, (char *const *)argv, environ) == 0)
        waitpid(pid, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    return status == 0;
}

/* The name in the file is never used. */
int disk_create(const char *path, struct error *err)
{
    AUTO_FREE char *size = text_format("%dG", WORLD_DISK_GIB);
    const char *const argv[] = {"qemu-img", "create", "-q",  "-u", "-f", "qcow2", "-b",
                                "beneath",  "-F",     "raw", path, size, NULL};
    return run_in("/", argv)
               ? 0
               : fail(err, "qemu-img cannot create a disk; is there space in TMPDIR?");
}

/* Only with the disk beneath it named does qemu-img tell a block of zeros from an unwritten one. */
int disk_compress(const char *store, const struct machine *machine, const char *state,
                  struct error *err)
{
    AUTO_FREE char *folder = text_format("%s/%s", store, state);
    AUTO_FREE char *base =
        machine->states.count
            ? text_format("../%s/disk.qcow2", machine->states.items[machine->states.count - 1])
            : text_format("../%s/root.qcow2", machine->base);
    AUTO_FREE char *written = text_format(
        "driver=qcow2,file.filename=disk.qcow2,backing.driver=qcow2,backing.file.filename=%s",
        base);
    const char *const argv[] = {"qemu-img", "convert",    "-cW", "--image-opts",
                                "-O",       "qcow2",      "-o",  "compression_type=zstd",
                                "-B",       base,         "-F",  "qcow2",
                                written,    "compressed", NULL};
    AUTO_FREE char *from = text_format("%s/compressed", folder);
    AUTO_FREE char *to = text_format("%s/disk.qcow2", folder);
    if (!run_in(folder, argv))
        return fail(err, "qemu-img cannot compress the saved disk; is there space for the cache?");
    return rename(from, to) < 0 ? fail_errno(err, "cannot replace the saved disk") : 0;
}
