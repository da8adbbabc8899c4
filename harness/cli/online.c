/* The options with which a scan may download. */
#include "harness/cli/verb.h"

#include "common/support/certificate.h"
#include "common/support/file.h"
#include "harness/cli/subject.h"
#include "harness/pull/pull.h"

const struct flag online_flags[] = {
    {"online", NULL, "pull, build and download from public hosts while setting up",
     INTO(scan.online.to_any)},
    {"online-host", "HOST[:PORT]", "the same from this host alone, or besides; takes =ADDRESS",
     INTO(scan.online.hosts)},
    {"online-ca", "FILE", "also trust the certificate authorities in this file",
     INTO(scan.authority_file)},
    {0},
};

bool is_online(const struct scan_request *project)
{
    return project->online.to_any || project->online.hosts.count;
}

static const char *read_authority(struct arena *arena, const char *path, struct error *err)
{
    AUTO_BUFFER struct buffer bytes = {.limit = 4 * MIB};
    if (file_read_typed(path, &bytes, err) < 0) {
        blame_input(err);
        fail_within(err, "--online-ca");
        return NULL;
    }
    const char *certificates = certificates_in(arena, &bytes);
    if (!certificates)
        fail_input(err, "--online-ca: %s has no certificate in PEM or DER, or a damaged one", path);
    return certificates;
}

int subject_go_online(struct arena *arena, struct run_subject *subject, struct error *err)
{
    struct scan_request *project = &subject->project;
    if (!is_online(project))
        return project->authority_file
                   ? fail_input(err, "--online-ca needs --online or --online-host")
                   : 0;
    if (!subject->scans)
        return fail_input(err, "--online and --online-host are for a scan");
    project->authority =
        project->authority_file ? read_authority(arena, project->authority_file, err) : "";
    if (!project->authority || !(subject->relay = relay_new(arena, project->online, err)))
        return -1;
    project->registry = registry_new(arena, subject->relay, project->authority);
    subject->how.online = &subject->relay->online;
    return 0;
}

void take_online(struct scan_request *project, const struct scan_request *given)
{
    project->online = given->online;
    project->authority_file = given->authority_file;
}
