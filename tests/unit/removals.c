#include "tests/support/removals.h"

static bool is_accounted_for(const json_t *entries, const char *setting, const char *word)
{
    EACH (entry, entries)
        if (member_is(entry, "setting", setting) && strstr(get_text(entry, "without"), word))
            return true;
    return false;
}

Test(removals, every_word_that_a_hardened_profile_adds_has_a_payload_or_a_reason)
{
    cr_assert(json_object_size(removals()) > 0);
    EACH_MEMBER (id, entries, removals()) {
        const json_t *profile = get_member(shipped_profiles(), id);
        const json_t *parent = get_member(shipped_profiles(), get_text(profile, "extends"));
        EACH_MEMBER (name, text, get_member(profile, "settings")) {
            if (json_equal(text, get_member(get_member(parent, "settings"), name)))
                continue;
            EACH (word, kept(split_words(text_of(text))))
                cr_expect(is_accounted_for(entries, name, text_of(word)), "%s: %s", id,
                          text_of(word));
        }
        EACH (entry, entries) {
            cr_expect(*get_text(entry, "because") ||
                      FIND(shipped()->payloads, id, get_text(entry, "breaches")));
            if (get_member(entry, "setting"))
                setting_without(
                    get_text(get_member(profile, "settings"), get_text(entry, "setting")), entry);
        }
    }
}

Test(removals, every_refusal_of_the_proxy_has_a_payload_or_a_reason)
{
    struct texts lines =
        texts_split(test_arena(), read_text(SOURCE_DIR "/families/docker/files/proxy.sh"), "\n");
    const json_t *entries = get_member(removals(), "docker/proxied");
    FOR_EACH (line, lines) {
        const char *rule = strstr(line, "http_access deny");
        cr_expect(!rule || find_by(entries, "proxy", FORMAT("%.*s", (int)strcspn(rule, "'"), rule)),
                  "%s", line);
    }
}

static void expect_accounted_for(const json_t *settings, const char *place)
{
    EACH_MEMBER (key, value, settings) {
        const char *own = FORMAT("%s%s", place, key);
        expect_accounted_for(value, FORMAT("%s/", own));
        cr_expect(json_is_object(value) ||
                      find_by(get_member(removals(), "claude-code/hardened"), "managed", own),
                  "%s", own);
    }
}

Test(removals, every_managed_setting_has_a_payload_or_a_reason)
{
    expect_accounted_for(read_json(MANAGED_SETTINGS), "");
}
