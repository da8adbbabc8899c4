#include "harness/testbed/storing.h"

#include "harness/uplink/uplink.h"
#include "results/folder/folder.h"

int store_result(const struct storing *storing, const struct staged_batch *staged,
                 const struct job_result *result, struct error *err)
{
    json_auto_t *answer = codec_write(&job_result_format, result);
    if (storing->uplink_secret)
        uplink_scrub(storing->uplink_secret, answer);
    json_auto_t *masked =
        masking_apply(&storing->masking, staged->batch, &staged->evidence, answer);
    return folder_store_evidence(storing->folder, &staged->evidence, masked, err);
}
