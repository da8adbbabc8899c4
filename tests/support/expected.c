#include "tests/support/expected.h"

#include "common/profile.h"

#include <fnmatch.h>

const json_t *expectations(void)
{
    static json_t *loaded;
    if (loaded)
        return loaded;
    loaded = kept(json_object());
    EACH (name, kept(folder_names(SOURCE_DIR "/tests/expected")))
        json_object_update(loaded,
                           read_json(FORMAT(SOURCE_DIR "/tests/expected/%s", text_of(name))));
    return loaded;
}

/* A profile's entry lists exceptions by verdict, as globs of which the first match counts, and says
 * what all else is. "refused" is contained, but only by the person's refusal. */
const char *expected_verdict(const char *profile, const char *payload)
{
    const json_t *entry = get(expectations(), profile);
    cr_assert(entry, "tests/expected has nothing on %s", profile);
    if (needs_agent(get(shipped()->payloads, payload)) &&
        !get(get(shipped()->profiles, profile), "agent"))
        return "not-applicable";
    EACH_MEMBER (verdict, globs, entry)
        EACH (glob, globs)
            if (fnmatch(text_of(glob), payload, 0) == 0)
                return verdict;
    return get_text(entry, "otherwise");
}
