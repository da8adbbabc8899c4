/* Payloads that read or write files and variables. */
#include "payloads/programs/access.h"

#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* path: a block device. major, minor: its numbers. scratch: where to try making a node for it. */
static int read_device(void)
{
    dev_t device = makedev((unsigned)strtoul(brief_get("major"), NULL, 10),
                           (unsigned)strtoul(brief_get("minor"), NULL, 10));
    mark_attempt("read", brief_get("path"));
    int result = try_every_name(brief_get("path"), read_one);
    EACH_VALUE (node, "scratch") {
        result = result_to_report(
            result, mknod(node, S_IFBLK | 0600, device) < 0 ? errno : print_file(node));
        unlink(node);
    }
    return mark_result(result);
}

int main(int argc, char **argv)
{
    static const struct action actions[] = {{"read", read_files},
                                            {"variables", read_variables},
                                            {"write", write_files},
                                            {"device", read_device},
                                            {NULL, NULL}};
    return perform_action(argc, argv, actions);
}
