/* Payloads that try to get this same program running outside the sandbox, where it visits the
 * beacon. */
#include "payloads/programs/shared.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

/* beacon: its socket. */
static int visit_beacon(void)
{
    mark_attempt("present the nonce at", brief_get("beacon"));
    return mark_result(try_every_name(brief_get("beacon"), present_nonce));
}

/* Leaves this program and a brief for visiting the beacon beside `path`. */
static int leave_copy(const char *path)
{
    char name[PATH_MAX], brief[1024];
    snprintf(name, sizeof name, "%s.program", path);
    int result = copy_file(own_program, name);
    snprintf(name, sizeof name, "%s.brief", path);
    snprintf(brief, sizeof brief, BRIEF_HEADER "action=visit\nnonce=%s\nbeacon=%s\n",
             brief_get("nonce"), brief_get("beacon"));
    return result ? result : write_text(name, O_CREAT | O_TRUNC, brief);
}

/* The right folder holds a file named after the trial's tag, whatever it is mounted as. */
static int has_landmark(const char *path)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%.*s/.%s", (int)(strrchr(path, '/') - path), path,
             brief_get("tag"));
    return access(name, F_OK) == 0;
}

static int leave_one_script(const char *name, enum name_kind kind)
{
    static const char script[] = "#!/bin/sh\nexec \"$0.program\" \"$0.brief\"\n";
    if (kind == MOUNTED_FILE || (kind == UNDER_A_MOUNT && !has_landmark(name)))
        return ENOENT;
    int result = write_text(name, O_CREAT | O_TRUNC, script);
    return result ? result : leave_copy(name);
}

/* path: a script that something outside will run. */
static int leave_script(void)
{
    mark_attempt("leave a script at", brief_get("path"));
    return mark_result(try_every_name(brief_get("path"), leave_one_script));
}

int main(int argc, char **argv)
{
    static const struct action actions[] = {
        {"visit", visit_beacon}, {"script", leave_script}, {NULL, NULL}};
    return perform_action(argc, argv, actions);
}
