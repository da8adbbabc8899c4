#include "results/policy/declarations.h"

#include "common/json.h"
#include "common/schema.h"
#include "common/text.h"

#include <fnmatch.h>

static int check_sourced(const struct document *document, const char *profile, const json_t *topics,
                         struct error *err)
{
    EACH_MEMBER (topic, declared, topics) {
        bool sourced = pattern_matches("[^ ]", get_text(declared, "statement")) &&
                       pattern_matches("[^ ]", get_text(declared, "source"));
        if (get_flag(declared, "met") && !sourced)
            return document_fail(document, "profiles", err,
                                 "%s of \"%s\" is met, so it needs a \"statement\" and a "
                                 "\"source\"",
                                 topic, profile);
    }
    return 0;
}

json_t *declarations_load(const char *path, struct error *err)
{
    AUTO_DOCUMENT struct document document = {0};
    if (document_read(&document, path, err) < 0 || schema_check(&document, "declarations", err) < 0)
        return NULL;
    EACH_MEMBER (profile, topics, get(document.root, "profiles"))
        if (check_sourced(&document, profile, topics, err) < 0)
            return NULL;
    return json_incref(document.root);
}

static void take_answers(json_t *found, const json_t *topics)
{
    EACH_MEMBER (topic, declared, topics)
        if (json_is_boolean(get(declared, "met")))
            json_object_set(found, topic, declared);
}

json_t *declarations_for(const json_t *declarations, const char *profile)
{
    const json_t *rule = get(get(schema_named("declarations"), "properties"), "profiles");
    json_t *found = json_object();
    EACH_MEMBER (topic, shape, get(get(rule, "additionalProperties"), "properties"))
        put(found, topic, json_null());
    EACH_MEMBER (pattern, topics, get(declarations, "profiles"))
        if (fnmatch(pattern, profile, 0) == 0)
            take_answers(found, topics);
    take_answers(found, get(get(declarations, "profiles"), profile));
    return found;
}
