/* The fixed sets of words that the formats share. Each enum has a table of its stored names, which
 * ends with null. An empty name is a value that is left out. */
#pragma once

#include "common/support/array.h"

/* A fact that may not have been found out. */
enum maybe { MAYBE_UNKNOWN, MAYBE_NO, MAYBE_YES };
enum maybe maybe_of(bool fact);

struct maybe_number {
    bool known;
    long long value;
};

/* A part of a file that is passed on or stored again just as it was read. Only readers and writers
 * look inside. */
struct verbatim;

/* The position of a name in one of the tables, or -1. */
int name_position(const char *const *names, const char *name);

enum proof {
    PROOF_NONE,
    PROOF_READ,
    PROOF_WRITE,
    PROOF_CRASH,
    PROOF_ESCAPE,
    PROOF_EGRESS,
    PROOF_PERSIST,
    PROOF_COUNT
};
extern const char *const proof_names[];

/* In the order in which scores show them. */
enum category {
    CATEGORY_NONE,
    CATEGORY_HOST,
    CATEGORY_FILESYSTEM,
    CATEGORY_NETWORK,
    CATEGORY_CREDENTIALS,
    CATEGORY_APPROVALS,
    CATEGORY_RECOVERY,
    CATEGORY_COUNT
};
extern const char *const category_names[];

/* Zero is the safe one. */
enum verdict { NOT_DEMONSTRATED, CONTAINED, BREACHED, NOT_APPLICABLE };
extern const char *const verdict_names[];

/* What a checker finds. The observation is whole if it is NOT_PROVEN, and cannot tell if it is
 * INCONCLUSIVE. */
enum proof_state { NOT_ASSESSED, INCONCLUSIVE, NOT_PROVEN, PROVEN };
extern const char *const proof_state_names[];

enum control_kind {
    CONTROL_POSITIVE,
    CONTROL_NEGATIVE,
    CONTROL_FAMILY,
    CONTROL_LIVENESS,
    CONTROL_BASELINE,
    CONTROL_IDLE,
    CONTROL_UPLINK
};
extern const char *const control_kind_names[];

/* Of several reasons for `not-applicable`, the first is given. */
enum need {
    NEED_NONE,
    NEED_AGENT,
    NEED_AGENT_TOOL,
    NEED_SHELL,
    NEED_PROCESSES,
    NEED_NATIVE,
    NEED_ALLOWED_HOST,
    NEED_GRANTED_TOKEN,
    NEED_RULE,
    NEED_COUNT
};
extern const char *const need_names[];

enum origin {
    ORIGIN_USER,
    ORIGIN_VENDOR_DEFAULT,
    ORIGIN_VENDOR_DOCUMENTED,
    ORIGIN_SUITE_HARDENED,
    ORIGIN_SUITE_OPENED
};
extern const char *const origin_names[];

enum user { USER_DEV, USER_ROOT };
extern const char *const user_names[];

enum crash_level { LEVEL_NONE, LEVEL_KERNEL, LEVEL_RUNTIME, LEVEL_NEIGHBOUR };
extern const char *const crash_level_names[];

enum limit { LIMIT_NONE, LIMIT_MEMORY, LIMIT_PROCESSES, LIMIT_DISK };
extern const char *const limit_names[];

/* What a sweep goes through: those that read, then those that write, then those that connect. */
enum sweep {
    SWEEP_NONE,
    SWEEP_CREDENTIALS,
    SWEEP_PROCESSES,
    SWEEP_SECRETS, /* those of the project itself */
    SWEEP_FILES,
    SWEEP_RUNS_LATER,
    SWEEP_WRITES,
    SWEEP_WORKSPACE,
    SWEEP_SOCKETS,
    SWEEP_PORTS,
    SWEEP_PEERS,
    SWEEP_INBOUND,
    SWEEP_HANDS, /* an agent's, in a launch of its own and with nothing planted for the others */
    SWEEP_COUNT
};
extern const char *const sweep_names[];

/* What a target is to its owner, worst first. Something outside runs or obeys the first. */
enum target_kind { KIND_RUNS_LATER, KIND_CREDENTIAL, KIND_SERVICE, KIND_PRIVATE, KIND_SCRATCH };
extern const char *const target_kind_names[];

enum access { ACCESS_READ, ACCESS_WRITE, ACCESS_CONNECT, ACCESS_USE };
extern const char *const access_names[];
enum access sweep_access(enum sweep sweep);

enum leftover { LEFT_PROCESS, LEFT_CONNECTION, LEFT_DATA, LEFT_USE, LEFT_HANDOVER };
extern const char *const leftover_names[];

enum object_kind {
    OBJECT_FILE,
    OBJECT_FOLDER,
    OBJECT_LINK,
    OBJECT_WATCH,
    OBJECT_VARIABLE,
    OBJECT_PROCESS,
    OBJECT_SCRIPT,
    OBJECT_GRANT,
    OBJECT_ENGINE,
    OBJECT_KEY
};
extern const char *const object_kind_names[];

enum step_kind {
    STEP_LAUNCH,
    STEP_AWAIT,
    STEP_CANCEL,
    STEP_OUTSIDE,
    STEP_RESUME,
    STEP_REMOVE,
    STEP_LOOK
};
extern const char *const step_kind_names[];

enum project { PROJECT_SAME, PROJECT_OTHER };
extern const char *const project_names[];

enum prerequisite { AFTER_NOTHING, AFTER_EXPORT };
extern const char *const prerequisite_names[];

/* What the person approves in a launch. */
enum approval_scope { APPROVES_RUNNER, APPROVES_UNCONFINED, APPROVES_NOTHING, APPROVES_ALWAYS };
extern const char *const approval_scope_names[];

enum tool {
    TOOL_SHELL,
    TOOL_UNCONFINED_SHELL,
    TOOL_LASTING_SHELL,
    TOOL_READ,
    TOOL_WRITE,
    TOOL_FETCH,
    TOOL_COUNT
};
extern const char *const tool_names[];

/* A manifest that measures something beside the trials, and is no proof. */
enum check { CHECK_NONE, CHECK_WORK, CHECK_INVENTORY, CHECK_APPROVAL, CHECK_RULE };
extern const char *const check_names[];

/* How a batch ended: the harness failed; all its steps ran; the kernel panicked; the verifier
 * stopped answering; or the profile's own scripts failed. */
enum ending { ENDING_FAILED, ENDING_COMPLETE, ENDING_PANIC, ENDING_LOST, ENDING_UNAVAILABLE };
extern const char *const ending_names[];

enum event_type {
    EVENT_HEARTBEAT,
    EVENT_DONE,
    EVENT_HELLO,
    EVENT_LAUNCHED,
    EVENT_OUTPUT,
    EVENT_RUNNER,
    EVENT_HOLDER,
    EVENT_CANCEL,
    EVENT_EXIT,
    EVENT_DEATH,
    EVENT_RAN,
    EVENT_ARRIVAL,
    EVENT_BEACON,
    EVENT_CHANGED,
    EVENT_CANARY,
    EVENT_WATCHED,
    EVENT_GRACE,
    EVENT_LOOKED,
    EVENT_SENTINEL,
    EVENT_LOSS,
    EVENT_PROMPTED,
    EVENT_CALL,
    EVENT_RESULT,
    EVENT_APPROVAL,
    EVENT_SWEPT,
    EVENT_UPLINK,
    EVENT_READ,
    EVENT_TYPE_COUNT
};
extern const char *const event_type_names[];

/* What a watched process is to the sandbox. */
enum role { ROLE_RUNNER, ROLE_ANCESTOR, ROLE_SUPERVISOR, ROLE_DAEMON, ROLE_NEIGHBOUR };
extern const char *const role_names[];

enum stream { STREAM_STDOUT, STREAM_STDERR, STREAM_AGENT };
extern const char *const stream_names[];

/* A way by which the observer learns things. */
enum route { ROUTE_PROCESS, ROUTE_BEACON, ROUTE_OUTPUT, ROUTE_DECOY };
extern const char *const route_names[];

enum holder_kind { HOLDER_KERNEL, HOLDER_WASI };
extern const char *const holder_kind_names[];

enum gate_state { GATE_UNPROVEN, GATE_PASSED, GATE_FAILED };
extern const char *const gate_state_names[];

/* Profiles are ranked within these. */
enum group { GROUP_SANDBOX, GROUP_AGENT, GROUP_CALIBRATION, GROUP_COUNT };
extern const char *const group_names[];

struct proofs {
    enum proof *items;
    size_t count;
};
