/* On a daemon, a run has a storage pool, VMs whose names start with the pool's, and a lease: an
 * empty paused VM with the pool's very name, which the daemon ends when its connection does.
 * libvirt can do that for neither a pool nor a restored VM, so those are removed by whoever finds
 * no lease. */
#include "harness/vm/internal.h"

#include "common/formats/schema.h"
#include "common/support/crypto.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "harness/vm/xml.h"

#include <libvirt/virterror.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "sandsieve-"
#define RESERVATION_PATTERN "^" PREFIX "[0-9a-f]{16}(-[0-9a-f]{8})?$"
enum { NAME_LENGTH = sizeof PREFIX - 1 + 16, EVICT_TRIES = 10, EVICT_PAUSE_US = 300000 };

struct reservation {
    virConnectPtr connection;
    char *name;
    virDomainPtr lease;
};

const char *reservation_name(const struct reservation *reservation)
{
    return reservation->name;
}

/* The names of all reservations' VMs and pools, as {"domains", "pools"}. */
static json_t *census(virConnectPtr connection)
{
    json_t *names = pack_value("{s:[], s:[]}", "domains", "pools");
    AUTO_FREE virDomainPtr *domains = NULL;
    AUTO_FREE virStoragePoolPtr *pools = NULL;
    for (int i = virConnectListAllDomains(connection, &domains, 0); i-- > 0;) {
        if (pattern_matches(RESERVATION_PATTERN, virDomainGetName(domains[i])))
            push_once(get_member(names, "domains"), virDomainGetName(domains[i]));
        virDomainFree(domains[i]);
    }
    for (int i = virConnectListAllStoragePools(connection, &pools, 0); i-- > 0;) {
        if (pattern_matches(RESERVATION_PATTERN, virStoragePoolGetName(pools[i])))
            push_once(get_member(names, "pools"), virStoragePoolGetName(pools[i]));
        virStoragePoolFree(pools[i]);
    }
    return names;
}

static void end_verifiers(virConnectPtr connection, const char *reservation)
{
    json_auto_t *names = census(connection);
    AUTO_FREE char *prefix = text_format("%s-", reservation);
    EACH (name, get_member(names, "domains")) {
        virDomainPtr domain = text_starts(text_of(name), prefix)
                                  ? virDomainLookupByName(connection, text_of(name))
                                  : NULL;
        if (domain) {
            virDomainDestroy(domain);
            virDomainFree(domain);
        }
    }
}

/* The pool may be stopped, or have lost its folder, if the daemon's machine was restarted. */
static int remove_pool(virConnectPtr connection, const char *name, struct error *err)
{
    virStoragePoolPtr pool = virStoragePoolLookupByName(connection, name);
    if (!pool)
        return virGetLastErrorCode() == VIR_ERR_NO_STORAGE_POOL
                   ? 0
                   : fail_libvirt(err, "find the run's storage pool");
    virStoragePoolCreate(pool, VIR_STORAGE_POOL_CREATE_WITH_BUILD);
    virStoragePoolRefresh(pool, 0);
    AUTO_FREE virStorageVolPtr *volumes = NULL;
    for (int i = virStoragePoolListAllVolumes(pool, &volumes, 0); i-- > 0;) {
        virStorageVolDelete(volumes[i], 0);
        virStorageVolFree(volumes[i]);
    }
    virStoragePoolDestroy(pool);
    int outcome = virStoragePoolDelete(pool, 0) < 0 || virStoragePoolUndefine(pool) < 0
                      ? fail_libvirt(err, "remove the run's storage pool")
                      : 0;
    virStoragePoolFree(pool);
    return outcome;
}

/* The daemon may still be carrying out the last requests of killed workers. Once the pool has
 * gone, none of those can start a VM. */
static int evict(virConnectPtr connection, const char *reservation, int tries, struct error *err)
{
    end_verifiers(connection, reservation);
    while (remove_pool(connection, reservation, err) < 0) {
        if (--tries == 0)
            return -1;
        usleep(EVICT_PAUSE_US);
    }
    end_verifiers(connection, reservation);
    return 0;
}

static bool has_no_lease(virConnectPtr connection, const char *reservation)
{
    virDomainPtr lease = virDomainLookupByName(connection, reservation);
    if (lease)
        virDomainFree(lease);
    return !lease && virGetLastErrorCode() == VIR_ERR_NO_DOMAIN;
}

/* Another run may be sweeping too, so a failure here is not this run's. */
static void sweep(virConnectPtr connection)
{
    struct error ignored;
    json_auto_t *names = census(connection);
    EACH_MEMBER (kind, list, names) {
        EACH (name, list) {
            AUTO_FREE char *reservation = text_format("%.*s", NAME_LENGTH, text_of(name));
            if (has_no_lease(connection, reservation))
                evict(connection, reservation, 1, &ignored);
        }
    }
}

static int take_lease(struct reservation *reservation, struct error *err)
{
    xmlBufferPtr buffer;
    xmlTextWriterPtr xml = xml_open(&buffer);
    BEGIN(xml, "domain", "type", "qemu");
    TEXT(xml, "name", "%s", reservation->name);
    TEXT(xml, "memory", "%d", 16 * 1024);
    BEGIN(xml, "os", NULL);
    BEGIN(xml, "type", "arch", "x86_64", "machine", "pc");
    xmlTextWriterWriteString(xml, BAD_CAST "hvm");
    END(xml);
    END(xml);
    AUTO_FREE char *text = xml_close(xml, buffer);
    reservation->lease = virDomainCreateXML(reservation->connection, text,
                                            VIR_DOMAIN_START_PAUSED | VIR_DOMAIN_START_AUTODESTROY);
    return reservation->lease ? 0 : fail_libvirt(err, "start a virtual machine on the daemon");
}

/* "+UID:+GID" of the user that a system daemon runs QEMU as; empty for a user's own daemon. */
static char *qemu_user(virConnectPtr connection)
{
    AUTO_FREE char *capabilities = virConnectGetCapabilities(connection);
    return xml_select(capabilities, "//secmodel[model='dac']/baselabel[@type='qemu']");
}

/* Where the daemon's owner keeps images, if they have said. */
static char *parent_folder(virConnectPtr connection)
{
    virStoragePoolPtr usual = virStoragePoolLookupByName(connection, "default");
    AUTO_FREE char *description = usual ? virStoragePoolGetXMLDesc(usual, 0) : NULL;
    AUTO_FREE char *path = xml_select(description, "/pool[@type='dir']/target/path");
    if (usual)
        virStoragePoolFree(usual);
    return text_copy(*path ? path : "/var/tmp");
}

/* Others on that machine can see the lease's name, so the folder's is not to be told from it. */
static char *pool_xml(const struct reservation *reservation, const char *user)
{
    AUTO_FREE char *parent = parent_folder(reservation->connection);
    AUTO_FREE char *suffix = random_hex(8);
    xmlBufferPtr buffer;
    xmlTextWriterPtr xml = xml_open(&buffer);
    BEGIN(xml, "pool", "type", "dir");
    TEXT(xml, "name", "%s", reservation->name);
    BEGIN(xml, "target", NULL);
    TEXT(xml, "path", "%s/%s.%s", parent, reservation->name, suffix);
    BEGIN(xml, "permissions", NULL);
    TEXT(xml, "mode", "0700");
    if (*user)
        TEXT(xml, "owner", "%ld", strtol(user, NULL, 10));
    return xml_close(xml, buffer);
}

/* The pool is a defined one, so that it can still be found after the daemon's machine restarts. */
static int make_pool(const struct reservation *reservation, const char *user, struct error *err)
{
    AUTO_FREE char *xml = pool_xml(reservation, user);
    virStoragePoolPtr pool = virStoragePoolDefineXML(reservation->connection, xml, 0);
    int outcome = pool && virStoragePoolCreate(pool, VIR_STORAGE_POOL_CREATE_WITH_BUILD) == 0
                      ? 0
                      : fail_libvirt(err, "create a storage pool on the daemon");
    if (pool && outcome < 0)
        virStoragePoolUndefine(pool);
    if (pool)
        virStoragePoolFree(pool);
    return outcome;
}

static int settle(struct reservation *reservation, struct error *err)
{
    AUTO_FREE char *user = qemu_user(reservation->connection);
    if (text_starts(user, "+0:"))
        return fail(err, "the daemon runs QEMU as root; set `user` in its qemu.conf");
    sweep(reservation->connection);
    return take_lease(reservation, err) < 0 ? -1 : make_pool(reservation, user, err);
}

static void reservation_free(struct reservation *reservation)
{
    if (reservation->lease) {
        virDomainDestroy(reservation->lease);
        virDomainFree(reservation->lease);
    }
    if (reservation->connection)
        virConnectClose(reservation->connection);
    free(reservation->name);
    free(reservation);
}

struct reservation *reservation_move_in(const char *uri, struct error *err)
{
    AUTO_FREE char *id = random_hex(8);
    struct reservation *reservation = must(calloc(1, sizeof *reservation));
    reservation->name = text_format(PREFIX "%s", id);
    reservation->connection = daemon_connect(uri, err);
    if (reservation->connection && settle(reservation, err) == 0)
        return reservation;
    reservation_free(reservation);
    return NULL;
}

int reservation_move_out(struct reservation *reservation, struct error *err)
{
    int outcome = evict(reservation->connection, reservation->name, EVICT_TRIES, err);
    reservation_free(reservation);
    return outcome;
}
