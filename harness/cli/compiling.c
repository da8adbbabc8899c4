#include "harness/cli/verb.h"

#include "common/json.h"
#include "harness/plan/compile.h"

int compile_payloads(json_t *plan, const char *data, const json_t *options, struct error *err)
{
    AUTO_SITE struct site site = {0};
    EACH_MEMBER (id, manifest, get(plan, "payloads")) {
        if (!compile_is_due(manifest))
            continue;
        if ((!site.pool && open_site(&site, data, options, err) < 0) ||
            compile_payload(&site, manifest, err) < 0)
            return -1;
    }
    return 0;
}
