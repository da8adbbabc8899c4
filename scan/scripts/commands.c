#include "scan/scripts/meanings.h"

#include <string.h>

#define QUIETLY "( +[12&]?> *[^ ]+)*"
#define OR_ELSE "( *[|][|].*)?$"
#define ON_A_PATH "^(realpath|readlink|dirname|basename|cd)( +-[^ ]*)* +([^ ]+)"
#define THEN_PRINTS "( *(&&|;) *pwd( -[LP])?" QUIETLY ")?"

const char *command_output(struct reading *reading, const char *command)
{
    struct arena *arena = reading->arena;
    const char *folder = reading->setup->folder;
    const struct pair outputs[] = {
        {"^(pwd( -[LP])?|git rev-parse --show-toplevel)" QUIETLY OR_ELSE, folder},
        {"^id -[ug]$", arena_format(arena, "%d", WORLD_UID)},
        {"^(id -(un|nu|u -n)|whoami)$", WORLD_USER},
        {"^(mktemp|git( -C [^ ]+)? rev-parse)( |$)", MARK_OPEN},
        {"^(date|hostname|uname)( |$)|^basename .*[|]|[|] *(md5|sha[0-9]*|ck)sum", MARK_NAME},
    };
    for (size_t i = 0; i < COUNT(outputs); i++)
        if (pattern_matches(outputs[i].name, command))
            return outputs[i].text;
    size_t length = 0;
    const char *path = pattern_group(ON_A_PATH QUIETLY THEN_PRINTS OR_ELSE, 3, command, &length);
    if (!path)
        return text_starts(command, "basename ") ? MARK_NAME : MARK_FOREIGN;
    path = arena_format(arena, "%.*s", (int)length, path);
    if (strpbrk(path, MARKS))
        return text_starts(command, "basename ") ? MARK_NAME : path;
    path = mount_of_path(reading, NULL, path, folder).source;
    return text_starts(command, "basename ")  ? basename(path)
           : text_starts(command, "dirname ") ? path_from(arena, path, "..")
                                              : path;
}
