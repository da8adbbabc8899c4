#include "results/policy/declarations.h"

#include "common/formats/formats.h"
#include "common/formats/schema.h"

static bool is_sourced(const struct declaration *declared)
{
    return pattern_matches("[^ ]", declared->statement) &&
           pattern_matches("[^ ]", declared->source);
}

static int check_sourced(const struct document *document, const struct declarations *declarations,
                         struct error *err)
{
    FOR_EACH (profile, declarations->profiles)
        FOR_EACH (declared, profile->topics)
            if (declared->met == MAYBE_YES && !is_sourced(declared))
                return document_fail(
                    document, "profiles", err,
                    "%s of \"%s\" is met, so it needs a \"statement\" and a \"source\"",
                    declared->topic, profile->pattern);
    return 0;
}

const struct declarations *declarations_load(struct arena *arena, const char *path,
                                             struct error *err)
{
    AUTO_DOCUMENT struct document document = {0};
    if (document_read_typed(&document, path, err) < 0 ||
        schema_check(&document, "declarations", err) < 0)
        return NULL;
    const struct declarations *declarations =
        codec_new(arena, &declarations_format, document.root, err);
    return declarations && check_sourced(&document, declarations, err) == 0 ? declarations : NULL;
}
