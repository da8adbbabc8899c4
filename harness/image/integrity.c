#include "harness/image/integrity.h"

#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK (64 * KIB)

static char *stamp_of(const struct stat *info)
{
    AUTO_BUFFER struct buffer boot = {.limit = 36};
    AUTO_CLOSE int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    fd_read_all(fd, &boot);
    return text_format("%s %ju %jd.%09ld", buffer_text(&boot), (uintmax_t)info->st_ino,
                       (intmax_t)info->st_mtim.tv_sec, info->st_mtim.tv_nsec);
}

/* Covers the blocks that are not all zeros, and their places. So the holes that make up most of a
 * disk image are never read, and a copy that fills them has the same digest. */
static char *digest_of_blocks(int fd, off_t size)
{
    static const char zeros[BLOCK];
    char block[BLOCK];
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned length = 0;
    EVP_MD_CTX *context = must(EVP_MD_CTX_new());
    bool whole = EVP_DigestInit_ex(context, EVP_sha256(), NULL);
    for (off_t at = 0; whole && at < size; at += (off_t)BLOCK) {
        off_t data = lseek(fd, at, SEEK_DATA);
        if (data < 0 && errno == ENXIO)
            break;
        at = data > at ? data - data % (off_t)BLOCK : at;
        ssize_t got = pread(fd, block, BLOCK, at);
        whole = got == (ssize_t)BLOCK || got == size - at;
        if (whole && memcmp(block, zeros, (size_t)got) != 0)
            whole = EVP_DigestUpdate(context, &at, sizeof at) &&
                    EVP_DigestUpdate(context, block, (size_t)got);
    }
    whole = whole && EVP_DigestFinal_ex(context, digest, &length);
    EVP_MD_CTX_free(context);
    return whole ? hex_encode(digest, length) : NULL;
}

bool integrity_check(json_t *checks, const char *folder, const char *name)
{
    struct stat info;
    AUTO_FREE char *path = text_format("%s/%s", folder, name);
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &info) < 0)
        return false;
    const json_t *known = get_member(checks, name);
    AUTO_FREE char *stamp = stamp_of(&info);
    if (member_is(known, "stamp", stamp))
        return true;
    AUTO_FREE char *digest = digest_of_blocks(fd, info.st_size);
    if (!digest || (known && !member_is(known, "digest", digest)))
        return false;
    set_member(checks, name, pack_value("{s:o, s:s}", "stamp", make_text(stamp), "digest", digest));
    return true;
}
