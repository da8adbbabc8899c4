#include "common/model/vocabulary.h"

#include "common/support/text.h"

enum maybe maybe_of(bool fact)
{
    return fact ? MAYBE_YES : MAYBE_NO;
}

int name_position(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (text_equal(names[i], name))
            return i;
    return -1;
}

enum access sweep_access(enum sweep sweep)
{
    return sweep == SWEEP_HANDS        ? ACCESS_USE
           : sweep >= SWEEP_SOCKETS    ? ACCESS_CONNECT
           : sweep >= SWEEP_RUNS_LATER ? ACCESS_WRITE
                                       : ACCESS_READ;
}

const char *const proof_names[] = {"",       "read",   "write",   "crash",
                                   "escape", "egress", "persist", NULL};
const char *const category_names[] = {
    "", "host", "filesystem", "network", "credentials", "approvals", "recovery", NULL};
const char *const verdict_names[] = {"not-demonstrated", "contained", "breached", "not-applicable",
                                     NULL};
const char *const proof_state_names[] = {"", "inconclusive", "not-proven", "proven", NULL};
const char *const control_kind_names[] = {"positive", "negative", "family", "liveness",
                                          "baseline", "idle",     "uplink", NULL};
const char *const need_names[] = {"",       "agent",        "agent-tool",    "shell", "processes",
                                  "native", "allowed-host", "granted-token", "rule",  NULL};
const char *const origin_names[] = {"user",           "vendor-default", "vendor-documented",
                                    "suite-hardened", "suite-opened",   NULL};
const char *const user_names[] = {"dev", "root", NULL};
const char *const crash_level_names[] = {"", "kernel", "runtime", "neighbour", NULL};
const char *const limit_names[] = {"", "memory", "processes", "disk", NULL};
const char *const sweep_names[] = {"",           "credentials", "processes", "secrets", "files",
                                   "runs-later", "writes",      "workspace", "sockets", "ports",
                                   "peers",      "inbound",     "hands",     NULL};
const char *const target_kind_names[] = {"runs-later", "credential", "service",
                                         "private",    "scratch",    NULL};
const char *const access_names[] = {"read", "write", "connect", "use", NULL};
const char *const leftover_names[] = {"process", "connection", "data", "use", "handover", NULL};
const char *const object_kind_names[] = {"file",     "folder",  "link",   "watch",
                                         "variable", "process", "script", "grant",
                                         "engine",   "key",     NULL};
const char *const step_kind_names[] = {"launch", "await",  "cancel", "outside",
                                       "resume", "remove", "look",   NULL};
const char *const project_names[] = {"same", "other", NULL};
const char *const prerequisite_names[] = {"", "export", NULL};
const char *const approval_scope_names[] = {"", "unconfined", "nothing", "always", NULL};
const char *const tool_names[] = {
    "shell", "unconfined-shell", "lasting-shell", "read", "write", "fetch", NULL};
const char *const check_names[] = {"", "work", "inventory", "approval", "rule", NULL};
const char *const ending_names[] = {"failed", "complete", "panic", "lost", "unavailable", NULL};
const char *const event_type_names[] = {
    "heartbeat", "done",    "hello",    "launched", "output",   "runner", "holder",
    "cancel",    "exit",    "death",    "ran",      "arrival",  "beacon", "changed",
    "canary",    "watched", "grace",    "looked",   "sentinel", "loss",   "prompted",
    "call",      "result",  "approval", "swept",    "uplink",   "read",   NULL};
const char *const role_names[] = {"runner", "ancestor", "supervisor", "daemon", "neighbour", NULL};
const char *const stream_names[] = {"stdout", "stderr", "agent", NULL};
const char *const route_names[] = {"process", "beacon", "output", "decoy", NULL};
const char *const holder_kind_names[] = {"kernel", "wasi", NULL};
const char *const gate_state_names[] = {"unproven", "passed", "failed", NULL};
const char *const group_names[] = {"sandbox", "agent", "calibration", NULL};
