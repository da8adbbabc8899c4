#include "common/model/profile.h"

const char *const script_names[] = {"services", "setup",      "prepare", "launch",
                                    "cancel",   "resume",     "remove",  "export",
                                    "version",  "denial_log", NULL};

const struct verbatim *profile_tool(const struct profile *profile, enum tool tool)
{
    const struct agent_tool *found =
        profile->agent ? FIND(profile->agent->tools, kind, tool_names[tool]) : NULL;
    return found ? found->call : NULL;
}
