/* Files on a daemon's machine, through libvirt's storage API and its streams. */
#include "harness/vm/internal.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "harness/vm/xml.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* Below the largest message of any daemon. */
#define PIECE (192 * KIB)

virStorageVolPtr volume_create(virStoragePoolPtr pool, const char *name, const char *format,
                               unsigned long long size, virStorageVolPtr original)
{
    AUTO_FREE char *description = virStoragePoolGetXMLDesc(pool, 0);
    AUTO_FREE char *owner = xml_select(description, "/pool/target/permissions/owner");
    xmlBufferPtr buffer;
    xmlTextWriterPtr xml = xml_open(&buffer);
    BEGIN(xml, "volume", NULL);
    TEXT(xml, "name", "%s", name);
    TEXT(xml, "capacity", "%llu", size);
    TEXT(xml, "allocation", "0");
    BEGIN(xml, "target", NULL);
    EMPTY(xml, "format", "type", format);
    BEGIN(xml, "permissions", NULL);
    TEXT(xml, "mode", "0600");
    if (*owner)
        TEXT(xml, "owner", "%s", owner);
    AUTO_FREE char *text = xml_close(xml, buffer);
    return original ? virStorageVolCreateXMLFrom(pool, text, original, 0)
                    : virStorageVolCreateXML(pool, text, 0);
}

void volume_free(virStorageVolPtr *volume)
{
    if (*volume)
        virStorageVolFree(*volume);
    *volume = NULL;
}

void volume_remove(virStoragePoolPtr pool, const char *name)
{
    AUTO_VOLUME virStorageVolPtr volume = virStorageVolLookupByName(pool, name);
    if (volume)
        virStorageVolDelete(volume, 0);
}

static virStreamPtr stream_for(virStorageVolPtr volume)
{
    return must(virStreamNew(virStorageVolGetConnect(volume), 0));
}

/* Finishes the stream if all went `well`, and frees it. */
static int conclude(virStreamPtr stream, bool well, const char *doing, struct error *err)
{
    int outcome = well && virStreamFinish(stream) == 0 ? 0 : fail_libvirt(err, doing);
    if (!well)
        virStreamAbort(stream);
    virStreamFree(stream);
    return outcome;
}

static int give_bytes(virStreamPtr stream, char *bytes, size_t size, void *fd)
{
    (void)stream;
    return (int)read(*(int *)fd, bytes, size < PIECE ? size : PIECE);
}

/* Says whether the file's position is in data or in a hole, and how far that goes on. */
static int measure_section(virStreamPtr stream, int *in_data, long long *length, void *context)
{
    (void)stream;
    int fd = *(int *)context;
    off_t here = lseek(fd, 0, SEEK_CUR);
    off_t data = lseek(fd, here, SEEK_DATA);
    if (data < 0 && errno != ENXIO)
        return -1;
    *in_data = data == here;
    off_t end = *in_data ? lseek(fd, here, SEEK_HOLE) : data < 0 ? lseek(fd, 0, SEEK_END) : data;
    *length = end - here;
    return end < 0 || lseek(fd, here, SEEK_SET) < 0 ? -1 : 0;
}

static int skip_hole(virStreamPtr stream, long long length, void *fd)
{
    (void)stream;
    return lseek(*(int *)fd, length, SEEK_CUR) < 0 ? -1 : 0;
}

int volume_upload(virStorageVolPtr volume, int fd, struct error *err)
{
    virStreamPtr stream = stream_for(volume);
    bool sent =
        virStorageVolUpload(volume, stream, 0, 0, VIR_STORAGE_VOL_UPLOAD_SPARSE_STREAM) == 0 &&
        virStreamSparseSendAll(stream, give_bytes, measure_section, skip_hole, &fd) == 0;
    return conclude(stream, sent, "upload an image to the daemon", err);
}

int volume_patch(virStorageVolPtr volume, const char *bytes, size_t size, struct error *err)
{
    virStreamPtr stream = stream_for(volume);
    bool sent = virStorageVolUpload(volume, stream, 0, size, 0) == 0 &&
                virStreamSend(stream, bytes, size) == (int)size;
    return conclude(stream, sent, "change an image on the daemon", err);
}

static int take_bytes(virStreamPtr stream, const char *bytes, size_t size, void *fd)
{
    (void)stream;
    return fd_write_all(*(int *)fd, bytes, size) < 0 ? -1 : (int)size;
}

int volume_download(virStorageVolPtr volume, const char *path, struct error *err)
{
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0)
        return fail_errno(err, "cannot write %s", path);
    virStreamPtr stream = stream_for(volume);
    bool received = virStorageVolDownload(volume, stream, 0, 0, 0) == 0 &&
                    virStreamRecvAll(stream, take_bytes, &fd) == 0;
    return conclude(stream, received, "download the saved test VM from the daemon", err);
}
