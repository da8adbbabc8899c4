#include "common/catalogue/profile_loader.h"

#include "common/catalogue/shell_files.h"
#include "common/formats/formats.h"
#include "common/formats/schema.h"
#include "common/support/crypto.h"
#include "common/support/embedded.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/template.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Generated from the files in protocols/. */
extern const struct embedded_file embedded_protocols[];

/* Keys that describe one profile and are never inherited. */
static const char *const own_keys[] = {"id",       "summary",  "origin",  "source",
                                       "commands", "intended", "injected"};
/* Keys that make up the verifier, which a --wrap template borrows from a family. */
static const char *const verifier_keys[] = {"packages", "npm",      "conda",   "files",   "vm",
                                            "setup",    "services", "version", "runtime", "advice"};

/* The placeholders that the suite fills. */
static json_t *fixed_values(const json_t *profile, const char *workspace, bool granted)
{
    AUTO_FREE char *hosts = text_copy("");
    EACH (host, get_member(profile, "allow_hosts"))
        text_append(&hosts, "%s'%s'", host_at ? " " : "", text_of(host));
    AUTO_FREE char *arguments = join(get_member(profile, "run_args"), " ");
    return pack_value("{s:s, s:s, s:s, s:s, s:s}", "run_args", arguments, "cmd", WORLD_RUNNER,
                      "workspace", workspace, "grant", granted ? get_text(profile, "grant") : "",
                      "allow_hosts", hosts);
}

static json_t *placeholder_values(const json_t *profile, const char *workspace, bool granted)
{
    json_auto_t *fixed = fixed_values(profile, workspace, granted);
    json_t *values = template_fill_all(get_member(profile, "settings"), fixed);
    json_object_update(values, fixed);
    return values;
}

char *profile_script(const json_t *profile, const char *key, const char *workspace, bool granted)
{
    json_auto_t *values = placeholder_values(profile, workspace, granted);
    return template_fill(get_text(profile, key), values);
}

static int resolve_files(const struct document *document, json_t *files, struct error *err)
{
    AUTO_FREE char *path = text_copy(document->path);
    const char *folder = dirname(path);
    EACH_MEMBER (target, name, files) {
        if (!json_is_string(name))
            continue;
        struct stat info;
        AUTO_FREE char *source = file_inside(folder, text_of(name), err);
        AUTO_FREE char *digest = source ? sha256_file(source) : NULL;
        if (source && (!digest || stat(source, &info) < 0))
            fail_errno(err, "cannot read %s", source);
        else if (source) {
            set_member(files, target,
                       pack_value("{s:s, s:b, s:o}", "sha256", digest, "executable",
                                  info.st_mode & S_IXUSR, "source", json_string_nocheck(source)));
            continue;
        }
        return document_fail(document, "files", err, "%s", err->text);
    }
    return 0;
}

/* Lays the document's keys over the profile's. Objects merge key by key, and packages add up. */
static void overlay(json_t *profile, const json_t *own)
{
    if (get_member(own, "launch") && !get_member(own, "twin") && !get_member(own, "origin"))
        json_object_del(profile, "twin"); /* a twin vouches only for its own launcher */
    if (get_member(own, "launch")) {
        json_object_del(profile, "accepts");
        json_object_del(profile, "fail_open");
    }
    EACH_MEMBER (key, value, own) {
        if (json_is_object(value) && json_is_object(get_member(profile, key))) {
            json_object_update(get_member(profile, key), value);
        } else if (text_equal(key, "packages") && get_member(profile, key)) {
            EACH (package, value)
                push_once(get_member(profile, key), text_of(package));
        } else if (!text_equal(key, "$schema")) {
            set_member(profile, key, json_deep_copy(value));
        }
    }
}

static int check_reference(const struct document *document, const char *key, const json_t *shipped,
                           struct error *err)
{
    const char *id = get_text(document->root, key);
    if (!json_is_string(get_member(document->root, key)) || get_member(shipped, id))
        return 0;
    AUTO_FREE char *hint = suggestion(id, shipped);
    return document_fail(document, key, err,
                         "no shipped profile is called \"%s\"%s; see `sandsieve list profiles`", id,
                         hint);
}

/* Braces are also shell syntax, so only a near miss of a known placeholder is refused. */
static int check_placeholders(const struct document *document, const json_t *profile,
                              struct error *err)
{
    json_auto_t *values = placeholder_values(profile, WORLD_WORKSPACE, false);
    EACH_MEMBER (key, value, profile) {
        AUTO_FREE char *script = template_fill(shell_is_script(key) ? text_of(value) : "", values);
        if (strlen(script) >= TEMPLATE_LIMIT)
            return document_fail(document, key, err, "filled in, it is above the limit of %zu KiB",
                                 TEMPLATE_LIMIT / KIB);
        json_auto_t *names = shell_is_script(key) ? template_names(value) : NULL;
        EACH (name, names) {
            json_auto_t *alike = json_array();
            EACH_MEMBER (known, filled, values)
                if (strncasecmp(known, text_of(name), 1) == 0)
                    push(alike, make_text(known));
            AUTO_FREE char *hint = suggestion(text_of(name), alike);
            if (*hint && !get_member(values, text_of(name)))
                return document_fail(document, key, err, "unknown placeholder {%s}%s",
                                     text_of(name), hint);
        }
    }
    return 0;
}

/* A setting that no command uses would silently change nothing. */
static int check_settings_used(const struct document *document, const json_t *profile,
                               struct error *err)
{
    json_auto_t *scripts = json_array();
    EACH_MEMBER (key, value, profile)
        if (shell_is_script(key))
            json_array_append(scripts, value);
    json_auto_t *used = template_names(scripts);
    json_auto_t *fixed = fixed_values(profile, WORLD_WORKSPACE, false);
    EACH_MEMBER (name, value, get_member(document->root, "settings")) {
        if (has_text(used, name) && !get_member(fixed, name))
            continue;
        AUTO_FREE char *place = text_format("settings/%s", name);
        AUTO_FREE char *hint = suggestion(name, used);
        if (has_text(used, name))
            return document_fail(document, place, err, "the suite fills {%s}; pick another name",
                                 name);
        return document_fail(document, place, err, "no command of the profile uses {%s}%s", name,
                             hint);
    }
    return 0;
}

/* A twin vouches for a launcher by running the same one, so it can only change settings. */
static int check_twin(const struct document *document, const json_t *profile, struct error *err)
{
    EACH_MEMBER (name, value, get_member(get_member(profile, "twin"), "settings")) {
        AUTO_FREE char *place = text_format("twin/settings/%s", name);
        AUTO_FREE char *hint = suggestion(name, get_member(profile, "settings"));
        if (!get_member(get_member(profile, "settings"), name))
            return document_fail(
                document, place, err,
                "the profile has no setting \"%s\" for its opened copy to change%s", name, hint);
    }
    return 0;
}

json_t *profile_opened(const json_t *profile)
{
    json_t *twin = json_deep_copy(profile);
    for (size_t i = 0; i < COUNT(own_keys); i++)
        json_object_del(twin, own_keys[i]);
    overlay(twin, get_member(profile, "twin"));
    set_member(twin, "id", make_format("%s+opened", get_text(profile, "id")));
    json_object_set(twin, "origin", get_member(profile, "origin"));
    json_object_del(twin, "twin");
    return twin;
}

static int check_launch(const struct document *document, const json_t *profile, struct error *err)
{
    json_auto_t *launch =
        template_fill_all(get_member(profile, "launch"), get_member(profile, "settings"));
    /* An agent is told what to run by its model. */
    if (template_uses(launch, "cmd") || (launch && get_member(profile, "agent")))
        return 0;
    if (!launch)
        return document_fail(document, "", err,
                             "add \"launch\", the command that runs {cmd} in the sandbox, or "
                             "\"extends\", the id of a shipped profile");
    return document_fail(document, "launch", err,
                         "the command has no {cmd}; put it where the program to confine goes, as "
                         "in 'bwrap --ro-bind / / {cmd}'");
}

/* A protocol supplies the scripted user's words, where the agent has none of its own. */
static void add_protocol(json_t *agent)
{
    for (const struct embedded_file *file = embedded_protocols; file->name; file++)
        if (member_is(agent, "protocol", file->name))
            json_object_update_missing_new(agent, must(json_loads(file->text, 0, NULL)));
}

/* `parent` supplies what the document leaves out, and may be null. */
static json_t *build(const struct document *document, const json_t *parent, const json_t *shipped,
                     struct error *err)
{
    if (schema_check(document, "profile", err) < 0 ||
        check_reference(document, "extends", shipped, err) < 0 || shell_put_in(document, err) < 0)
        return NULL;
    if (get_member(document->root, "extends"))
        parent = get_member(shipped, get_text(document->root, "extends"));

    json_auto_t *profile = parent ? json_deep_copy(parent) : json_object();
    for (size_t i = 0; i < COUNT(own_keys); i++)
        json_object_del(profile, own_keys[i]);
    overlay(profile, document->root);
    schema_apply_defaults(profile, "profile");
    add_protocol(get_member(profile, "agent"));

    if (resolve_files(document, get_member(profile, "files"), err) < 0 ||
        check_placeholders(document, profile, err) < 0 || check_twin(document, profile, err) < 0 ||
        check_launch(document, profile, err) < 0 || check_settings_used(document, profile, err) < 0)
        return NULL;
    return json_incref(profile);
}

json_t *profile_load_shipped(const char *path, const char *id, const json_t *shipped,
                             struct error *err)
{
    AUTO_DOCUMENT struct document document = {0};
    if (document_read(&document, path, err) < 0)
        return NULL;
    json_t *profile = build(&document, NULL, shipped, err);
    put_text(profile, "id", id);
    return profile;
}

static int check_asking(const struct document *document, const json_t *profile,
                        const json_t *shipped, struct error *err)
{
    const json_t *asking = get_member(get_member(profile, "agent"), "asking");
    if (!asking || get_member(get_member(shipped, text_of(asking)), "agent"))
        return 0;
    return document_fail(document, "agent/asking", err, "no shipped agent is called \"%s\"",
                         text_of(asking));
}

void profile_adopt(json_t *profile, const json_t *base)
{
    if (!get_member(profile, "calibration"))
        set_member(profile, "calibration",
                   json_boolean(member_is(base, "origin", origin_names[ORIGIN_SUITE_OPENED])));
    put_text(profile, "origin", origin_names[ORIGIN_USER]);
}

static json_t *build_for_user(const struct document *document, const json_t *parent,
                              const json_t *shipped, struct error *err)
{
    if (schema_check(document, "profile", err) < 0)
        return NULL;
    json_object_del(document->root, "origin");
    json_auto_t *profile = build(document, parent, shipped, err);
    if (!profile || check_reference(document, "twin", shipped, err) < 0 ||
        check_reference(document, "baseline", shipped, err) < 0 ||
        check_asking(document, profile, shipped, err) < 0)
        return NULL;
    profile_adopt(profile, get_member(shipped, get_text(document->root, "extends")));
    return json_incref(profile);
}

json_t *profile_from_value(const char *path, json_t *value, const json_t *shipped,
                           struct error *err)
{
    AUTO_DOCUMENT struct document document = {.path = text_copy(path),
                                              .root = json_deep_copy(value)};
    return build_for_user(&document, NULL, shipped, err);
}

/* custom/NAME, after the profile's folder or file. */
static char *default_id(const char *path)
{
    AUTO_FREE char *real = realpath(path, NULL);
    char *id = text_format("custom/%.60s", real ? strrchr(real, '/') + 1 : "profile");
    if (text_ends(id, ".json"))
        id[strlen(id) - strlen(".json")] = '\0';
    if (pattern_matches("^custom/[a-z0-9][a-z0-9._-]*$", id))
        return id;
    free(id);
    return text_copy("custom/profile");
}

json_t *profile_load_user(const char *path, const json_t *shipped, struct error *err)
{
    AUTO_DOCUMENT struct document document = {0};
    if (document_read_in(&document, path, "profile.json", err) < 0)
        return NULL;
    json_t *profile = build_for_user(&document, NULL, shipped, err);
    if (profile && !get_member(profile, "id")) {
        AUTO_FREE char *id = default_id(path);
        put_text(profile, "id", id);
    }
    return profile;
}

static bool names_program(const char *template, const char *program)
{
    AUTO_FREE char *words = text_copy(template);
    char *rest = words;
    for (const char *word; (word = strsep(&rest, " \t\n;&|()'\"`"));) {
        bool is_path = text_starts(word, "/usr/") || text_starts(word, "/bin/");
        if (text_equal(is_path ? strrchr(word, '/') + 1 : word, program))
            return true;
    }
    return false;
}

/* The family's settings stay behind, so its scripts are filled with them here. */
static void borrow_verifier(json_t *verifier, const json_t *profile)
{
    for (size_t i = 0; i < COUNT(verifier_keys); i++) {
        const char *key = verifier_keys[i];
        json_t *value = get_member(profile, key);
        if (value)
            set_member(verifier, key,
                       shell_is_script(key)
                           ? template_fill_all(value, get_member(profile, "settings"))
                           : json_incref(value));
    }
}

/* The verifier of the first family whose program the template runs. */
static json_t *verifier_for(const char *template, const json_t *shipped)
{
    json_t *verifier = json_object();
    EACH_MEMBER (id, profile, shipped) {
        EACH (program, get_member(profile, "commands")) {
            bool has_packages = json_array_size(get_member(verifier, "packages")) > 0;
            if (!has_packages && names_program(template, text_of(program)))
                borrow_verifier(verifier, profile);
        }
    }
    return verifier;
}

json_t *profile_from_wrap(const char *template, bool as_root, const json_t *shipped,
                          struct error *err)
{
    AUTO_DOCUMENT struct document document = {
        .path = text_copy("--wrap"),
        .root = pack_value("{s:i, s:s, s:s, s:s, s:o}", "format", 1, "id", "custom/wrap", "summary",
                           "A command line given with --wrap.", "user",
                           as_root ? "root" : WORLD_USER, "launch", make_text(template)),
    };
    json_auto_t *verifier = verifier_for(template, shipped);
    return build_for_user(&document, verifier, shipped, err);
}

int profile_check_option(const char *option, const char *key, const json_t *value,
                         struct error *err)
{
    AUTO_DOCUMENT struct document document = {
        .path = text_copy(option), .root = pack_value("{s:i, s:O}", "format", 1, key, value)};
    return schema_check(&document, "profile", err);
}

int profile_rename(json_t *profile, const char *id, struct error *err)
{
    set_member(profile, "id", make_format("%s%s", strchr(id, '/') ? "" : "custom/", id));
    return profile_check_option("--name", "id", get_member(profile, "id"), err);
}

int profiles_read(struct arena *arena, const json_t *documents, struct profiles *profiles,
                  struct error *err)
{
    EACH_MEMBER (id, document, documents) {
        const struct profile *profile = codec_new(arena, &profile_format, document, err);
        if (!profile)
            return fail_within(err, "%s", id);
        APPEND(arena, *profiles, profile);
    }
    return 0;
}
