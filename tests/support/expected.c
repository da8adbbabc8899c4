#include "tests/support/expected.h"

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

const char *expected_verdict(const char *profile, const char *payload)
{
    const char *verdict = get_text(get_member(expectations(), profile), payload);
    cr_assert(*verdict, "tests/expected has nothing on %s in %s", payload, profile);
    return verdict;
}

const char *verdict_of_trial(const json_t *trial)
{
    bool refused = member_is(trial, "verdict", "contained") && get_flag(trial, "refused");
    return refused ? "refused" : get_text(trial, "verdict");
}
