#include "common/model/profile.h"

#include "common/support/text.h"

const char *const script_names[] = {"services", "setup",      "load",   "enter",  "prepare",
                                    "launch",   "cancel",     "resume", "remove", "export",
                                    "version",  "denial_log", NULL};

bool profile_is_unconfined(const struct profile *profile)
{
    return text_equal(profile->scripts[SCRIPT_LAUNCH], "{cmd}");
}

const struct verbatim *profile_tool(const struct profile *profile, enum tool tool)
{
    const struct agent_tool *found =
        profile->agent ? FIND(profile->agent->tools, kind, tool_names[tool]) : NULL;
    return found ? found->call : NULL;
}

struct file_refs profile_files_for(struct arena *arena, const struct profile *profile,
                                   enum script script)
{
    struct file_refs files = {0};
    FOR_EACH (file, profile->files) {
        const char *stage = pairs_find(profile->file_stages, file->target);
        if (text_equal(text_or(stage, script_names[SCRIPT_SETUP]), script_names[script]))
            APPEND(arena, files, file);
    }
    return files;
}

bool profile_downloads(const struct profile *profile)
{
    return profile->scanned && profile->scanned->downloads;
}
