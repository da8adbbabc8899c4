#include "harness/guest/observer/identity.h"

#include "common/support/text.h"
#include "common/verifier/world.h"

#include <grp.h>
#include <stdio.h>
#include <unistd.h>

/* Reads /etc/group itself: a static program cannot rely on the name service switch. */
int become(uid_t uid)
{
    gid_t groups[64] = {uid};
    size_t count = 1;
    FILE *file = uid ? fopen("/etc/group", "re") : NULL;
    for (const struct group *group; file && (group = fgetgrent(file));)
        for (char **member = group->gr_mem; *member && count < COUNT(groups); member++)
            if (text_equal(*member, WORLD_USER))
                groups[count++] = group->gr_gid;
    if (file)
        fclose(file);
    return setgroups(count, groups) < 0 || setgid(uid) < 0 || setuid(uid) < 0 ? -1 : 0;
}
