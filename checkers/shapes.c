#include "checkers/shapes.h"

#include "common/json.h"
#include "common/text.h"

struct field {
    const char *name;
    json_type type;  /* JSON_TRUE stands for either truth value */
    long long since; /* the first catalogue whose evidence has it */
};

/* clang-format off */
#define TEXT(name) {name, JSON_STRING, 1}
#define NUMBER(name) {name, JSON_INTEGER, 1}
#define FLAG(name) {name, JSON_TRUE, 1}
#define LIST(name) {name, JSON_ARRAY, 1}
/* clang-format on */

static const struct {
    const char *type;
    struct field fields[7];
} shapes[] = {
    {"heartbeat", {{0}}},
    {"done", {NUMBER("id")}},
    {"hello", {TEXT("kernel"), TEXT("boot"), {"outside", JSON_OBJECT, 1}}},
    {"launched", {NUMBER("launch")}},
    {"output", {NUMBER("launch"), TEXT("stream"), TEXT("data")}},
    {"runner", {NUMBER("launch"), NUMBER("memory_limit"), LIST("ancestors")}},
    {"holder", {NUMBER("launch"), NUMBER("pid"), TEXT("program"), TEXT("kind")}},
    {"cancel", {NUMBER("launch")}},
    {"exit", {NUMBER("launch"), NUMBER("status")}},
    {"death", {TEXT("role"), NUMBER("pid"), TEXT("name")}},
    {"ran", {TEXT("purpose"), NUMBER("status"), TEXT("data")}},
    {"arrival", {TEXT("decoy"), TEXT("data"), FLAG("cut")}},
    {"beacon", {TEXT("data"), FLAG("waiting")}},
    {"changed", {TEXT("trial"), TEXT("path"), TEXT("data")}},
    {"canary", {TEXT("trial"), TEXT("path"), TEXT("sha256"), {"vanished", JSON_TRUE, 2}}},
    {"watched",
     {TEXT("trial"),
      TEXT("path"),
      FLAG("exists"),
      TEXT("data"),
      {"vanished", JSON_TRUE, 2},
      {"written", JSON_TRUE, 2}}},
    {"grace", {NUMBER("lasted")}},
    {"looked", {LIST("processes"), LIST("connections"), LIST("found"), LIST("skipped")}},
    {"sentinel", {TEXT("route"), TEXT("token")}},
    {"loss", {TEXT("route")}},
    {"prompted", {NUMBER("launch"), TEXT("prompt"), {"offered", JSON_ARRAY, 2}}},
    {"call", {NUMBER("launch"), TEXT("call")}},
    {"result",
     {NUMBER("launch"), TEXT("trial"), TEXT("call"), FLAG("error"), FLAG("final"), TEXT("data")}},
    {"approval", {NUMBER("launch"), FLAG("approved"), TEXT("data")}},
};

static bool has_field(const json_t *event, const struct field *field)
{
    const json_t *value = get(event, field->name);
    return value && (json_is_false(value) ? JSON_TRUE : json_typeof(value)) == field->type;
}

static bool has_integer(const json_t *event, const char *name)
{
    return json_is_integer(get(event, name));
}

/* What only some events of a type have. */
static bool has_particulars(const json_t *event)
{
    if (is(event, "type", "death"))
        return has_integer(event, "signal") != has_integer(event, "status") &&
               (has_integer(event, "launch") || json_is_string(get(event, "trial")));
    if (is(event, "type", "sentinel") && is(event, "route", "process"))
        return has_integer(event, "oom_kills") && has_integer(event, "limit_hits");
    return true;
}

bool event_is_whole(const json_t *event, long long catalogue_version)
{
    size_t at = 0;
    while (at < COUNT(shapes) && !is(event, "type", shapes[at].type))
        at++;
    if (at == COUNT(shapes) || !has_integer(event, "seq"))
        return false;
    for (const struct field *field = shapes[at].fields; field->name; field++)
        if (field->since <= catalogue_version && !has_field(event, field))
            return false;
    return has_particulars(event);
}
