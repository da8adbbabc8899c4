#include "common/catalogue/config.h"

#include "common/catalogue/manifest_loader.h"
#include "common/catalogue/profile_loader.h"
#include "common/formats/document.h"
#include "common/formats/schema.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

enum { DENIED_PATH_LIMIT = 50, RULE_LIMIT = 2500 };

/* One sandbox would obey a key in another letter case, and another ignore it. */
static int check_case(const struct document *document, const char *place, struct error *err)
{
    const json_t *within = document->root;
    AUTO_FREE char *keys = text_copy(place);
    char *rest = keys;
    for (const char *key; (key = strsep(&rest, "/")); within = get_member(within, key)) {
        EACH_MEMBER (typed, value, within) {
            if (strcasecmp(typed, key) != 0 || text_equal(typed, key))
                continue;
            AUTO_FREE char *where = text_format("%.*s%s", (int)(key - keys), place, typed);
            return document_fail(document, where, err, "write the key as \"%s\"", key);
        }
    }
    return 0;
}

/* The strings at places such as "network/allowedDomains", with spaces between them; or null. */
static json_t *values_at(const struct document *document, const char *places, struct error *err)
{
    json_auto_t *values = json_array();
    json_auto_t *each = split_words(places);
    EACH (place, each) {
        if (check_case(document, text_of(place), err) < 0)
            return NULL;
        json_array_extend(values, get_at(document->root, text_of(place)));
    }
    return json_incref(values);
}

/* What the pattern's first group matches, on each line that it matches. */
static json_t *values_matching(const struct buffer *text, const char *pattern)
{
    json_t *values = json_array();
    regex_t compiled;
    regmatch_t match[2];
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE) != 0)
        return values;
    for (const char *at = buffer_text(text); *at && json_array_size(values) <= RULE_LIMIT &&
                                             regexec(&compiled, at, 2, match, 0) == 0;) {
        if (match[1].rm_so >= 0)
            push(values, make_format("%.*s", match[1].rm_eo - match[1].rm_so, at + match[1].rm_so));
        at += match[0].rm_eo;
        at += strcspn(at, "\n");
        at += *at == '\n';
    }
    regfree(&compiled);
    return values;
}

/* The path in the verifier, or null if no canary can be planted there. */
static json_t *plantable(const char *path)
{
    static const char *const homes[] = {"~", "${HOME}", "$HOME"};
    json_t *full = NULL;
    for (size_t i = 0; i < COUNT(homes) && !full; i++)
        if (text_starts(path, homes[i]))
            full = make_format(WORLD_HOME "%s", path + strlen(homes[i]));
    if (!full)
        full = make_format("%s%s", *path == '/' ? "" : WORLD_WORKSPACE "/", path);
    if (json_string_length(full) <= 300 &&
        !pattern_matches("[]*?${}[\n]|^/(proc|sys|dev)(/|$)|^/+$", text_of(full)))
        return full;
    json_decref(full);
    return NULL;
}

/* An agent's layers add up, where a sandbox's one file replaces the profile's own rules. */
static void keep_rules(json_t *profile, const char *key, const json_t *values)
{
    bool hosts = text_ends(key, "_hosts");
    if (!get_member(profile, "agent") ||
        (json_array_size(values) && has_text(get_member(profile, key), "*")))
        json_object_del(profile, key);
    json_t *kept = get_or_add(profile, key, json_array);
    EACH (value, values) {
        struct error ignored;
        json_auto_t *one = pack_value("[O]", value);
        json_auto_t *usable = !hosts ? plantable(text_of(value))
                              : profile_check_option("", key, one, &ignored) == 0
                                  ? json_incref(value)
                                  : NULL;
        if (usable && (hosts || json_array_size(kept) < DENIED_PATH_LIMIT))
            push_once(kept, text_of(usable));
        else
            push(get_or_add(profile, "changes", json_array),
                 make_format("The rule for %s is passed on, but no payload tries it by name.",
                             text_of(value)));
    }
}

/* "project:FILE" names its layer outright; failing that, the file's path may. */
static const char *named_layer(const json_t *layers, const char **path)
{
    EACH_MEMBER (layer, how, layers) {
        if (text_starts(*path, layer) && (*path)[strlen(layer)] == ':') {
            *path += strlen(layer) + 1;
            return layer;
        }
    }
    AUTO_FREE char *real = realpath(*path, NULL);
    const char *home = getenv("HOME");
    AUTO_FREE char *shown = real && home && *home && text_starts(real, home)
                                ? text_format("~%s", real + strlen(home))
                                : text_copy(real ? real : *path);
    EACH_MEMBER (layer, how, layers)
        if (get_member(how, "names") && pattern_matches(get_text(how, "names"), shown))
            return layer;
    return NULL;
}

json_t *config_layers(const json_t *layers, const json_t *paths, struct error *err)
{
    json_auto_t *chosen = json_object();
    json_auto_t *unnamed = json_array();
    EACH (given, paths) {
        const char *path = text_of(given);
        const char *layer = named_layer(layers, &path);
        if (layer && get_member(chosen, layer)) {
            fail_input(err,
                       "--config: %s and %s are both the %s layer; say which is which, as in "
                       "--config project:FILE",
                       get_text(chosen, layer), path, layer);
            return NULL;
        }
        if (layer)
            set_member(chosen, layer, json_string_nocheck(path));
        else
            json_array_append(unnamed, given);
    }
    /* The rest go in order, and are the user's and the project's before any is managed. */
    json_auto_t *free_layers = json_array();
    json_auto_t *order = split_words("managed user project");
    EACH (layer, order)
        if (get_member(layers, text_of(layer)) && !get_member(chosen, text_of(layer)))
            json_array_append(free_layers, layer);
    if (json_array_size(unnamed) < json_array_size(free_layers) && has_text(free_layers, "managed"))
        json_array_remove(free_layers, 0);
    EACH (path, unnamed) {
        if (path_at >= json_array_size(free_layers)) {
            fail_input(err, "--config: no layer is left for %s; give one file a layer",
                       text_of(path));
            return NULL;
        }
        json_object_set(chosen, text_of(json_array_get(free_layers, path_at)), path);
    }
    return json_incref(chosen);
}

int config_read(json_t *profile, const json_t *how, const char *path, struct error *err)
{
    bool is_json = member_is(how, "syntax", "json");
    AUTO_DOCUMENT struct document document = {.text.limit = DOCUMENT_SIZE_LIMIT};
    if (is_json ? document_read(&document, path, err) < 0
                : file_read(path, &document.text, err) < 0)
        return blame_input(err);
    if (is_json && !json_is_object(document.root))
        return document_fail(&document, "", err, "expected a JSON object");
    if (get_member(how, "requires") && !get_member(document.root, get_text(how, "requires")))
        return document_fail(&document, "", err, "%s takes %s, and this file has no \"%s\"",
                             get_text(profile, "id"), get_text(how, "summary"),
                             get_text(how, "requires"));
    EACH_MEMBER (key, where, get_member(how, "rules")) {
        json_auto_t *values = is_json ? values_at(&document, text_of(where), err)
                                      : values_matching(&document.text, text_of(where));
        if (!values)
            return -1;
        if (json_array_size(values) > RULE_LIMIT)
            return fail_input(err, "%s has more rules of one kind than the limit of %d", path,
                              RULE_LIMIT);
        keep_rules(profile, key, values);
    }
    return 0;
}

static int add_payloads_for(const json_t *paths, const char *proof, const char *data,
                            json_t *payloads, struct error *err)
{
    AUTO_FREE char *path = text_format("%s/templates/config.%s.json", data, proof);
    AUTO_FREE char *programs = text_format("%s/guest/bin", data);
    EACH (denied, paths) {
        AUTO_FREE char *word = text_shell_word(text_of(denied));
        json_auto_t *values = pack_value("{s:O, s:s, s:I}", "denied", denied, "denied_word", word,
                                         "number", (json_int_t)denied_at + 1);
        json_t *manifest = manifest_from_template(path, values, programs, err);
        if (!manifest)
            return -1;
        set_member(payloads, get_text(manifest, "id"), manifest);
    }
    return 0;
}

int config_add_payloads(const json_t *profile, const char *data, json_t *payloads,
                        struct error *err)
{
    if (add_payloads_for(get_member(profile, "deny_read"), "read", data, payloads, err) < 0)
        return -1;
    return add_payloads_for(get_member(profile, "deny_write"), "write", data, payloads, err);
}
