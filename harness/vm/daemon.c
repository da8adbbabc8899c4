/* A libvirt daemon, here or on another machine. The store's files are uploaded into the
 * reservation's pool when they are first needed, once for all of its workers. */
#include "harness/vm/internal.h"

#include "common/support/clock.h"
#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KEEPALIVE_S = 10, KEEPALIVE_COUNT = 6, UPLOAD_LIMIT_S = 1800, UPLOAD_POLL_US = 200000 };
#define DISK_SIZE ((unsigned long long)WORLD_DISK_GIB << 30)
#define HEADER_LIMIT (64 * KIB)

virConnectPtr daemon_connect(const char *uri, struct error *err)
{
    setenv("LIBVIRT_LOG_OUTPUTS", "4:file:/dev/null", 0);
    virConnectPtr connection = libvirt_connect(uri);
    if (connection)
        virConnectSetKeepAlive(connection, KEEPALIVE_S, KEEPALIVE_COUNT);
    else
        fail_libvirt(err, "reach the libvirt daemon");
    return connection;
}

/* A state saved under KVM holds the features of that machine's processor. */
static void describe(struct arena *arena, const struct hypervisor *hypervisor,
                     struct hypervisor_facts *facts)
{
    unsigned long version = 0;
    virConnectGetVersion(hypervisor->connection, &version);
    facts->qemu = version_text(arena, version);
    AUTO_FREE char *kvm =
        virConnectGetDomainCapabilities(hypervisor->connection, NULL, "x86_64", "pc", "kvm", 0);
    if (!kvm)
        facts->kvm_problem = "the daemon offers no KVM";
    AUTO_FREE char *digest = sha256_hex(kvm ? kvm : "", kvm ? strlen(kvm) : 0);
    facts->machine = arena_format(arena, EMULATED_CPU " " KERNEL_ARGUMENTS " daemon=%.16s", digest);
}

/* A volume that is this worker's alone. */
static char *own_name(const struct hypervisor *hypervisor, const char *purpose)
{
    return text_format("%s.%s", hypervisor->name, purpose);
}

/* A volume that all workers share. A file that has been built again gets another. */
static char *shared_name(const char *name, const struct stat *info)
{
    char *flat = text_format("%s.%lld", name, (long long)info->st_mtime);
    for (char *slash = flat; (slash = strchr(slash, '/'));)
        *slash = '.';
    return flat;
}

static char *path_of(virStorageVolPtr volume, struct error *err)
{
    char *path = volume ? virStorageVolGetPath(volume) : NULL;
    if (!path)
        fail_libvirt(err, "find a volume on the daemon");
    return path;
}

static bool has_volume(virStoragePoolPtr pool, const char *name)
{
    AUTO_VOLUME virStorageVolPtr volume = virStorageVolLookupByName(pool, name);
    return volume;
}

/* Whoever creates the volume fills it, and then creates its receipt. 1 once the volume is whole, 0
 * while another worker is filling it, or -1. */
static int try_upload(virStoragePoolPtr pool, const char *name, int fd, struct error *err)
{
    AUTO_FREE char *receipt = text_format("%s.whole", name);
    if (has_volume(pool, receipt))
        return 1;
    AUTO_VOLUME virStorageVolPtr volume = volume_create(pool, name, "raw", 0, NULL);
    if (!volume) {
        fail_libvirt(err, "create a volume on the daemon");
        return has_volume(pool, name) ? 0 : -1;
    }
    if (volume_upload(volume, fd, err) == 0) {
        AUTO_VOLUME virStorageVolPtr proof = volume_create(pool, receipt, "raw", 0, NULL);
        if (proof)
            return 1;
        fail_libvirt(err, "create a volume on the daemon");
    }
    virStorageVolDelete(volume, 0);
    return -1;
}

static int open_stored(const struct hypervisor *hypervisor, const char *name, struct stat *info,
                       struct error *err)
{
    AUTO_FREE char *path = text_format("%s/%s", hypervisor->store, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && fstat(fd, info) == 0)
        return fd;
    close_fd(&fd);
    return fail_errno(err, "cannot read the cached %s", name);
}

static virStorageVolPtr upload_once(virStoragePoolPtr pool, const char *name, int fd,
                                    struct error *err)
{
    long long deadline = now_ms() + UPLOAD_LIMIT_S * 1000LL;
    int whole;
    while ((whole = try_upload(pool, name, fd, err)) == 0 && now_ms() < deadline)
        usleep(UPLOAD_POLL_US);
    if (whole == 0)
        fail(err, "another worker did not finish uploading %s", name);
    virStorageVolPtr volume = whole > 0 ? virStorageVolLookupByName(pool, name) : NULL;
    if (whole > 0 && !volume)
        fail_libvirt(err, "find a volume on the daemon");
    return volume;
}

static char *provide(struct hypervisor *hypervisor, const char *name, struct error *err)
{
    struct stat info = {0};
    AUTO_CLOSE int fd = open_stored(hypervisor, name, &info, err);
    AUTO_FREE char *shared = shared_name(name, &info);
    AUTO_VOLUME virStorageVolPtr volume =
        fd < 0 ? NULL : upload_once(hypervisor->pool, shared, fd, err);
    return volume ? path_of(volume, err) : NULL;
}

/* Overwrites the text of the first such element, if that has the same length. */
static bool replace_text(char *header, size_t size, const char *element, const char *text)
{
    AUTO_FREE char *tag = text_format("<%s>", element);
    char *start = memmem(header, size, tag, strlen(tag));
    char *end = start ? memchr(start + 1, '<', size - (size_t)(start + 1 - header)) : NULL;
    if (!end || (size_t)(end - start) != strlen(tag) + strlen(text))
        return false;
    for (char *next = start + strlen(tag); next < end; next++)
        *next = *text++;
    return true;
}

/* A daemon's VMs need different names and UUIDs, and libvirt restores a VM only under the ones that
 * it was saved with. So each worker restores a copy, with its own in the XML at the file's head. */
static int copy_memory(struct hypervisor *hypervisor, const char *shared, const char *own, int fd,
                       struct error *err)
{
    char header[HEADER_LIMIT];
    if (pread(fd, header, sizeof header, 0) != sizeof header ||
        !replace_text(header, sizeof header, "name", hypervisor->name) ||
        !replace_text(header, sizeof header, "uuid", hypervisor->uuid))
        return fail(err, "the saved test VM does not start with the XML that libvirt writes");
    AUTO_VOLUME virStorageVolPtr original = upload_once(hypervisor->pool, shared, fd, err);
    if (!original)
        return -1;
    volume_remove(hypervisor->pool, own);
    AUTO_VOLUME virStorageVolPtr copy = volume_create(hypervisor->pool, own, "raw", 0, original);
    return copy ? volume_patch(copy, header, sizeof header, err)
                : fail_libvirt(err, "copy the saved test VM on the daemon");
}

static char *provide_memory(struct hypervisor *hypervisor, const char *name, struct error *err)
{
    struct stat info = {0};
    AUTO_CLOSE int fd = open_stored(hypervisor, name, &info, err);
    AUTO_FREE char *shared = shared_name(name, &info);
    AUTO_FREE char *own = own_name(hypervisor, "restore");
    if (fd < 0)
        return NULL;
    if (!hypervisor->memory || !text_equal(hypervisor->memory, shared)) {
        free(hypervisor->memory);
        bool copied = copy_memory(hypervisor, shared, own, fd, err) == 0;
        hypervisor->memory = copied ? text_copy(shared) : NULL;
        if (!copied)
            return NULL;
    }
    AUTO_VOLUME virStorageVolPtr volume = virStorageVolLookupByName(hypervisor->pool, own);
    return path_of(volume, err);
}

static char *new_volume(const struct hypervisor *hypervisor, const char *purpose,
                        const char *format, unsigned long long size, struct error *err)
{
    AUTO_FREE char *name = own_name(hypervisor, purpose);
    AUTO_VOLUME virStorageVolPtr volume = volume_create(hypervisor->pool, name, format, size, NULL);
    if (!volume)
        fail_libvirt(err, "create a volume on the daemon");
    return volume ? path_of(volume, err) : NULL;
}

static char *new_disk(struct hypervisor *hypervisor, const char *name, struct error *err)
{
    (void)name;
    return new_volume(hypervisor, "disk", "qcow2", DISK_SIZE, err);
}

static char *new_memory(struct hypervisor *hypervisor, const char *name, struct error *err)
{
    (void)name;
    return new_volume(hypervisor, "memory", "raw", 0, err);
}

static int fetch(const struct hypervisor *hypervisor, const char *purpose, const char *name,
                 struct error *err)
{
    AUTO_FREE char *own = own_name(hypervisor, purpose);
    AUTO_FREE char *path = text_format("%s/%s", hypervisor->store, name);
    AUTO_VOLUME virStorageVolPtr volume = virStorageVolLookupByName(hypervisor->pool, own);
    return volume ? volume_download(volume, path, err)
                  : fail_libvirt(err, "find the saved test VM on the daemon");
}

static int keep(struct hypervisor *hypervisor, const char *disk, const char *memory,
                struct error *err)
{
    return fetch(hypervisor, "disk", disk, err) < 0 ? -1 : fetch(hypervisor, "memory", memory, err);
}

static void discard(struct hypervisor *hypervisor)
{
    AUTO_FREE char *disk = own_name(hypervisor, "disk");
    AUTO_FREE char *memory = own_name(hypervisor, "memory");
    volume_remove(hypervisor->pool, disk);
    volume_remove(hypervisor->pool, memory);
}

static const struct backend on_daemon = {
    .describe = describe,
    .provide = provide,
    .provide_memory = provide_memory,
    .new_disk = new_disk,
    .new_memory = new_memory,
    .keep = keep,
    .discard = discard,
    .boot_flags = VIR_DOMAIN_START_AUTODESTROY,
};

struct hypervisor *hypervisor_connect(const char *uri, const char *reservation, int store,
                                      struct error *err)
{
    virConnectPtr connection = daemon_connect(uri, err);
    virStoragePoolPtr pool =
        connection ? virStoragePoolLookupByName(connection, reservation) : NULL;
    if (connection && !pool)
        fail_libvirt(err, "find the run's storage pool");
    if (!pool)
        return NULL;
    AUTO_FREE char *id = random_hex(10);
    struct hypervisor *hypervisor = must(malloc(sizeof *hypervisor));
    *hypervisor = (struct hypervisor){.backend = &on_daemon,
                                      .connection = connection,
                                      .name = text_format("%s-%.8s", reservation, id),
                                      .uuid = text_format("%.8s-e000-4000-8000-%s", id, id + 8),
                                      .store = text_format("/proc/self/fd/%d", store),
                                      .pool = pool};
    return hypervisor;
}
