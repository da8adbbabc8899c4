#include "harness/cli/verb.h"

#include "common/support/text.h"
#include "harness/testbed/compile.h"

int compile_selection(struct arena *arena, struct selection *selection, const char *data,
                      const struct testbed_request *request, struct error *err)
{
    AUTO_TESTBED struct testbed testbed = {0};
    struct manifests *lists[] = {&selection->payloads, &selection->probes};
    for (size_t i = 0; i < COUNT(lists); i++) {
        FOR_EACH (manifest, *lists[i]) {
            if (!compile_is_due(manifest))
                continue;
            if (!testbed.pool && open_testbed(&testbed, data, request, err) < 0)
                return -1;
            const struct manifest *compiled = compile_payload(arena, &testbed, manifest, err);
            if (!compiled)
                return -1;
            lists[i]->items[manifest_at] = compiled;
        }
    }
    return 0;
}
