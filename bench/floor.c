/* The floor: QEMU restores a saved state with no libvirt and no request. Its arguments describe
 * the same devices as the verifier's domain XML, and QEMU refuses the state if they do not. */
#include "bench/bench.h"

#include "common/support/clock.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "common/verifier/world.h"
#include "harness/link/link.h"
#include "harness/vm/vm.h"
#include "harness/workers/confine.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ANSWER_LIMIT_MS = 60000, RESUME_EVERY_MS = 5 };

/* Opens the saved memory where QEMU's own stream starts, after libvirt's header. */
static int open_stream(int store, const struct machine *machine)
{
    static const char magic[] = "QEVM";
    static char head[256 * KIB];
    AUTO_FREE char *name = text_format("%s/memory", machine->states.items[0]);
    int fd = openat(store, name, O_RDONLY);
    const char *start =
        read(fd, head, sizeof head) > 0 ? memmem(head, sizeof head, magic, strlen(magic)) : NULL;
    return start && lseek(fd, start - head, SEEK_SET) > 0 ? fd : -1;
}

static char *arguments(const struct machine *machine, int store, int channel)
{
    AUTO_FREE char *base = text_format("/proc/self/fd/%d/%s", store, machine->base);
    char *line = text_format(
        QEMU_PROGRAM
        " -machine pc,usb=off -accel tcg -cpu Nehalem,hypervisor=on -m %lld -smp %lld"
        " -display none -no-user-config -nodefaults -sandbox on -monitor stdio -incoming fd:%d"
        " -kernel %s/kernel -initrd %s/initrd -serial null -device pvpanic"
        " -device virtio-serial-pci,addr=2 -chardev socket,id=port,fd=%d"
        " -device virtserialport,nr=1,chardev=port,name=" WORLD_PORT_NAME
        " -chardev null,id=side -device virtserialport,nr=2,chardev=side,name=" WORLD_SIDE_PORT_NAME
        " -drive if=none,id=root,snapshot=on,format=qcow2,file=/proc/self/fd/%d/%s/disk.qcow2,"
        "backing.driver=qcow2,backing.file.filename=%s/root.qcow2 -device "
        "virtio-blk-pci,addr=3,drive=root",
        machine->memory_mib, machine->cpus, open_stream(store, machine), base, base, channel, store,
        machine->states.items[0], base);
    FOR_EACH (layer, machine->layers)
        text_append(
            &line,
            " -drive "
            "if=none,id=layer%zu,readonly=on,format=qcow2,file=/proc/self/fd/%d/%s/layer.qcow2"
            " -device virtio-blk-pci,addr=%zx,drive=layer%zu",
            layer_at, store, layer, layer_at + 4, layer_at);
    return line;
}

/* QEMU is confined as a worker's is. The copies of the descriptors stay open across exec. */
static void become_qemu(const struct machine *machine, int store, int channel, int monitor)
{
    struct error err;
    AUTO_FREE char *line = arguments(machine, dup(store), dup(channel));
    json_auto_t *words = split_words(line);
    AUTO_FREE const char **argv = must(calloc(json_array_size(words) + 1, sizeof *argv));
    EACH (word, words)
        argv[word_at] = text_of(word);
    unsetenv("TMPDIR");
    if (confine_self(&err) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
        dup2(monitor, STDIN_FILENO) >= 0 &&
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO) >= 0)
        execvp(QEMU_PROGRAM, (char *const *)argv);
}

/* The state was saved paused, and a `cont` has no effect until it has been loaded. */
static bool hear_answer(int channel, int monitor)
{
    __attribute__((cleanup(handshake_free))) struct handshake handshake = {0};
    handshake_send(&handshake, channel, false);
    int heard = 0;
    for (long long deadline = now_ms() + ANSWER_LIMIT_MS; !heard && now_ms() < deadline;) {
        if (poll(&(struct pollfd){.fd = channel, .events = POLLIN}, 1, RESUME_EVERY_MS) > 0)
            heard = handshake_wait(&handshake, channel);
        else
            send(monitor, "cont\n", strlen("cont\n"), MSG_DONTWAIT);
    }
    return heard > 0;
}

double time_floor(const struct testbed *testbed, const struct machine *machine, struct error *err)
{
    int channel[2];
    int monitor[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, monitor) < 0)
        return fail_errno(err, "cannot make QEMU's sockets");
    long long started = now_ms();
    pid_t qemu = fork();
    if (qemu == 0) {
        become_qemu(machine, testbed->cache.store_fd, channel[1], monitor[1]);
        _exit(127);
    }
    close(channel[1]);
    close(monitor[1]);
    bool answered = qemu > 0 && hear_answer(channel[0], monitor[0]);
    if (qemu > 0 && kill(qemu, SIGKILL) == 0)
        waitpid(qemu, NULL, 0);
    close(channel[0]);
    close(monitor[0]);
    return answered ? (double)(now_ms() - started)
                    : fail(err, "QEMU alone did not restore the test VM");
}
