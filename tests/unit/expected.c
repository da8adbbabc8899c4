#include "tests/support/expected.h"

Test(expected, every_profile_has_a_verdict_for_exactly_the_shipped_payloads)
{
    cr_assert(json_object_size(expectations()) > 0);
    EACH_MEMBER (profile, verdicts, expectations()) {
        FOR_EACH (manifest, shipped()->payloads)
            cr_expect(get_member(verdicts, manifest->id), "%s lacks %s", profile, manifest->id);
        EACH_MEMBER (payload, verdict, verdicts) {
            cr_expect(FIND(shipped()->payloads, id, payload), "%s has %s, which is not shipped",
                      profile, payload);
            cr_expect(name_position(verdict_names, text_of(verdict)) >= 0 ||
                          text_equal(text_of(verdict), "refused"),
                      "%s has no verdict for %s", profile, payload);
        }
    }
}
