#include "common/formats/schema.h"

#include "common/support/json.h"
#include "common/support/text.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

struct check {
    const struct document *document;
    const json_t *definitions;
    struct error *err;
};

static int check_value(const struct check *check, const json_t *schema, const json_t *value,
                       const char *place);

const json_t *schema_named(const char *name)
{
    static json_t *parsed;
    if (!parsed) {
        parsed = json_object();
        for (const struct embedded_file *file = embedded_schemas; file->name; file++)
            set_member(parsed, file->name,
                       must(json_loads(file->text, JSON_REJECT_DUPLICATES, NULL)));
    }
    return must(get_member(parsed, name));
}

/* Compiling costs far more than matching, and a scan tries each pattern on every file. Null for a
 * pattern that is not valid. */
static const regex_t *compiled_from(const char *pattern, int flags)
{
    static _Thread_local struct {
        char *pattern;
        int flags;
        regex_t compiled;
    } kept[509];
    size_t at = 0;
    for (const char *letter = pattern; *letter; letter++)
        at = (at * 31 + (unsigned char)*letter) % COUNT(kept);
    for (size_t tries = 0; tries < 4 && kept[at].pattern; tries++, at = (at + 1) % COUNT(kept))
        if (text_equal(kept[at].pattern, pattern) && kept[at].flags == flags)
            return &kept[at].compiled;
    if (kept[at].pattern)
        regfree(&kept[at].compiled);
    free(kept[at].pattern);
    kept[at].flags = flags;
    kept[at].pattern =
        regcomp(&kept[at].compiled, pattern, REG_EXTENDED | flags) == 0 ? text_copy(pattern) : NULL;
    return kept[at].pattern ? &kept[at].compiled : NULL;
}

bool pattern_matches(const char *pattern, const char *text)
{
    const regex_t *compiled = compiled_from(pattern, 0);
    return compiled && regexec(compiled, text, 0, NULL, 0) == 0;
}

const char *pattern_start(const char *pattern, const char *text)
{
    regmatch_t match;
    const regex_t *compiled = compiled_from(pattern, 0);
    return compiled && regexec(compiled, text, 1, &match, 0) == 0 ? text + match.rm_so : NULL;
}

const char *pattern_group(const char *pattern, size_t group, const char *text, size_t *length)
{
    regmatch_t match[10];
    const regex_t *compiled = compiled_from(pattern, REG_ICASE);
    if (!compiled || group >= COUNT(match))
        abort();
    if (regexec(compiled, text, COUNT(match), match, 0) != 0 || match[group].rm_so < 0)
        return NULL;
    *length = (size_t)(match[group].rm_eo - match[group].rm_so);
    return text + match[group].rm_so;
}

static const char *type_of(const json_t *value)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "object",   [JSON_ARRAY] = "array", [JSON_STRING] = "string",
        [JSON_INTEGER] = "integer", [JSON_REAL] = "number", [JSON_TRUE] = "boolean",
        [JSON_FALSE] = "boolean",   [JSON_NULL] = "null",
    };
    return names[json_typeof(value)];
}

static int refuse(const struct check *check, const json_t *schema, const char *place,
                  const char *problem)
{
    const char *help = get_text(schema, "description");
    return document_fail(check->document, place, check->err, "%s.%s%s", problem, *help ? " " : "",
                         help);
}

static char *type_problem(const json_t *schema, const json_t *value)
{
    const json_t *types = get_member(schema, "type");
    const char *type = type_of(value);
    if (!types || member_is(schema, "type", type) || has_text(types, type) ||
        (json_is_integer(value) && member_is(schema, "type", "number")))
        return NULL;
    AUTO_FREE char *wanted = json_is_array(types) ? join(types, " or ") : text_copy(text_of(types));
    return text_format("expected %s, found %s", wanted, type);
}

static char *choice_problem(const json_t *schema, const json_t *value)
{
    const json_t *choices = get_member(schema, "enum");
    if (!choices)
        return NULL;
    EACH (choice, choices)
        if (json_equal(choice, value))
            return NULL;
    AUTO_FREE char *found = must(json_dumps(value, JSON_ENCODE_ANY));
    AUTO_FREE char *known = must(json_dumps(choices, 0));
    AUTO_FREE char *hint = suggestion(text_of(value), choices);
    return text_format("%.200s is not one of %s%s", found, known, hint);
}

static char *size_problem(const json_t *schema, const json_t *value)
{
    static const struct {
        json_type type;
        const char *least, *most, *unit;
    } bounds[] = {
        {JSON_INTEGER, "minimum", "maximum", ""},
        {JSON_STRING, "minLength", "maxLength", " characters"},
        {JSON_ARRAY, "minItems", "maxItems", " items"},
        {JSON_OBJECT, "minProperties", "maxProperties", " members"},
    };
    long long size =
        json_integer_value(value) +
        (long long)(json_string_length(value) + json_array_size(value) + json_object_size(value));
    for (size_t i = 0; i < COUNT(bounds); i++) {
        long long least = get_number(schema, bounds[i].least);
        long long most = get_number(schema, bounds[i].most);
        if (json_typeof(value) != bounds[i].type)
            continue;
        if (get_member(schema, bounds[i].least) && size < least)
            return text_format("%lld%s is below the minimum of %lld", size, bounds[i].unit, least);
        if (get_member(schema, bounds[i].most) && size > most)
            return text_format("%lld%s is above the limit of %lld", size, bounds[i].unit, most);
    }
    return NULL;
}

static char *pattern_problem(const json_t *schema, const json_t *value)
{
    if (!json_is_string(value) || !get_member(schema, "pattern") ||
        pattern_matches(get_text(schema, "pattern"), text_of(value)))
        return NULL;
    return text_format("\"%.200s\" is not allowed here", text_of(value));
}

static const json_t *resolve(const struct check *check, const json_t *schema)
{
    const char *name = strrchr(get_text(schema, "$ref"), '/');
    return name ? get_member(check->definitions, name + 1) : schema;
}

static int check_member(const struct check *check, const json_t *schema, const char *key,
                        const json_t *value, const char *place)
{
    const json_t *known = get_member(schema, "properties");
    const json_t *rule = get_member(known, key) ? get_member(known, key)
                                                : get_member(schema, "additionalProperties");
    if (json_is_false(rule)) {
        AUTO_FREE char *hint = suggestion(key, known);
        return document_fail(check->document, place, check->err, "unknown key%s",
                             *hint ? hint : "; remove it");
    }
    json_auto_t *name = make_text(key);
    if (check_value(check, get_member(schema, "propertyNames"), name, place) < 0)
        return -1;
    return check_value(check, rule, value, place);
}

static int check_required(const struct check *check, const json_t *schema, const json_t *names,
                          const json_t *value, const char *place)
{
    EACH (name, json_is_object(value) ? names : NULL) {
        if (get_member(value, text_of(name)))
            continue;
        const json_t *rule = get_member(get_member(schema, "properties"), text_of(name));
        AUTO_FREE char *problem = text_format("add the key \"%s\"", text_of(name));
        return refuse(check, get_member(rule, "description") ? rule : resolve(check, rule), place,
                      problem);
    }
    return 0;
}

static int check_value(const struct check *check, const json_t *schema, const json_t *value,
                       const char *place)
{
    static char *(*const problems[])(const json_t *, const json_t *) = {
        type_problem, choice_problem, size_problem, pattern_problem};
    schema = resolve(check, schema);
    if (!json_is_object(schema))
        return 0;
    for (size_t i = 0; i < COUNT(problems); i++) {
        AUTO_FREE char *problem = problems[i](schema, value);
        if (problem)
            return refuse(check, schema, place, problem);
    }
    EACH (item, value) {
        AUTO_FREE char *inner = text_format("%s%s%zu", place, *place ? "/" : "", item_at);
        if (check_value(check, get_member(schema, "items"), item, inner) < 0)
            return -1;
    }
    EACH_MEMBER (key, member, value) {
        AUTO_FREE char *inner = text_format("%s%s%s", place, *place ? "/" : "", key);
        if (check_member(check, schema, key, member, inner) < 0)
            return -1;
    }
    if (check_required(check, schema, get_member(schema, "required"), value, place) < 0)
        return -1;
    /* The one conditional in use: unless "if" has its keys, "else" needs its own. */
    EACH (name, get_member(get_member(schema, "if"), "required"))
        if (!get_member(value, text_of(name)))
            return check_required(check, schema, get_member(get_member(schema, "else"), "required"),
                                  value, place);
    return 0;
}

int schema_check(const struct document *document, const char *name, struct error *err)
{
    const json_t *schema = schema_named(name);
    const struct check check = {document, get_member(schema, "$defs"), err};
    return check_value(&check, schema, document->root, "");
}

void schema_apply_defaults(json_t *object, const char *name)
{
    EACH_MEMBER (key, rule, get_member(schema_named(name), "properties"))
        if (!get_member(object, key) && get_member(rule, "default"))
            set_member(object, key, json_deep_copy(get_member(rule, "default")));
}
