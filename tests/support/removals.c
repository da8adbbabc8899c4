#include "tests/support/removals.h"

const json_t *removals(void)
{
    json_t *all = kept(json_object());
    EACH (name, kept(folder_names(SOURCE_DIR "/tests/removal")))
        json_object_update(all, read_json(FORMAT(SOURCE_DIR "/tests/removal/%s", text_of(name))));
    return all;
}

const char *setting_without(const char *setting, const json_t *entry)
{
    const char *part = get_text(entry, "without");
    const char *at = strstr(setting, part);
    cr_assert(at, "%s is not in %s", part, setting);
    return FORMAT("%.*s%s%s", (int)(at - setting), setting, get_text(entry, "with"),
                  at + strlen(part));
}
