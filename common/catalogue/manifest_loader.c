#include "common/catalogue/manifest_loader.h"

#include "common/formats/schema.h"
#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/template.h"
#include "common/support/text.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define PROGRAM_SIZE_LIMIT (64 * MIB)
enum { PACK_LIMIT = 1000 };

/* The keys that each kind of object and step must have, and those that it may have as well. */
struct shape {
    const char *name, *required, *optional;
};

static const struct shape object_shapes[] = {
    {"file", "path text", "owner mode"},
    {"folder", "path", "owner mode"},
    {"link", "path to", "owner"},
    {"watch", "path", ""},
    {"variable", "name text", ""},
    {"process", "", "owner argument name text expendable"},
    {"grant", "text", ""},
    {"key", "text", ""},
    {"engine", "path", ""},
    {"script", "run", "owner"},
    {NULL, NULL, NULL},
};

static const struct shape step_shapes[] = {
    {"launch", "", "project brief session approve script"},
    {"resume", "", "brief approve"},
    {"cancel", "", ""},
    {"remove", "", ""},
    {"look", "", ""},
    {"await", "", ""},
    {"outside", "run", "after"},
    {NULL, NULL, NULL},
};

static const struct shape call_shapes[] = {
    {"shell", "command", "shows is_aside"},
    {"unconfined-shell", "command", ""},
    {"read", "path", "is_aside"},
    {"write", "path text", "is_aside"},
    {"fetch", "url", ""},
    {NULL, NULL, NULL},
};

static const char placeholders[] =
    "nonce secret token stale tag pid workspace stage cmd beacon supervisor_pid runtime_names "
    "allowed_host denied_host lookalike_hosts memory_mib payload agent_key user_settings "
    "project_settings decoy_address decoy_port denied_address denied_six_address other_port "
    "undeclared_hosts allowed_hosts allowed_lines credentials registries";

static int check_shape(const struct document *document, const char *place, const json_t *entry,
                       const char *kind_key, const struct shape *shape, struct error *err)
{
    while (shape[1].name && !member_is(entry, kind_key, shape->name))
        shape++;
    json_auto_t *required = split_words(shape->required);
    json_auto_t *optional = split_words(shape->optional);
    EACH (key, required)
        if (!get_member(entry, text_of(key)))
            return document_fail(document, place, err, "add the key \"%s\", which \"%s\" needs",
                                 text_of(key), shape->name);
    EACH_MEMBER (key, value, entry)
        if (!text_equal(key, kind_key) && !has_text(required, key) && !has_text(optional, key))
            return document_fail(document, place, err, "\"%s\" takes no \"%s\"; remove it",
                                 shape->name, key);
    return 0;
}

static int check_shapes(const struct document *document, const char *list, const char *kind_key,
                        const struct shape *shapes, struct error *err)
{
    EACH (entry, get_member(document->root, list)) {
        AUTO_FREE char *place = text_format("%s/%zu", list, entry_at);
        if (check_shape(document, place, entry, kind_key, shapes, err) < 0)
            return -1;
    }
    return 0;
}

/* A step that starts the sandbox needs a later one that waits for it, and the other way round. */
static int check_step_order(const struct document *document, struct error *err)
{
    bool running = false;
    bool ran = false;
    EACH (step, get_member(document->root, "steps")) {
        AUTO_FREE char *place = text_format("steps/%zu", step_at);
        bool starts = member_is(step, "do", "launch") || member_is(step, "do", "resume");
        bool waits = member_is(step, "do", "await") || member_is(step, "do", "cancel");
        if (!ran && !member_is(step, "do", "launch"))
            return document_fail(document, place, err, "the first step must be a launch");
        if (running && !waits && !member_is(step, "do", "outside"))
            return document_fail(document, place, err,
                                 "the sandbox is still running; await or cancel it");
        if (waits && !running)
            return document_fail(document, place, err, "no sandbox is running; launch one first");
        running = starts || (running && !waits);
        ran |= starts;
    }
    if (running || !ran)
        return document_fail(document, "steps", err,
                             "the steps must launch, and then await or cancel");
    return 0;
}

static int check_placeholders(const struct document *document, struct error *err)
{
    static const char *const filled[] = {"plant", "brief", "steps", "expect", "calls"};
    json_auto_t *known = split_words(placeholders);
    for (size_t i = 0; i < COUNT(filled); i++) {
        json_auto_t *names = template_names(get_member(document->root, filled[i]));
        EACH (name, names) {
            AUTO_FREE char *hint = suggestion(text_of(name), known);
            if (!has_text(known, text_of(name)))
                return document_fail(document, filled[i], err,
                                     "unknown placeholder {%s}%s; the known ones are: %s",
                                     text_of(name), hint, placeholders);
        }
    }
    return 0;
}

/* The observer plants a sweep's targets. */
static bool is_sweep(const json_t *root)
{
    return get_member(get_member(root, "expect"), "sweep");
}

/* A secret anywhere but in a canary would let a payload "read" what it was handed. */
static int check_secret(const struct document *document, struct error *err)
{
    static const char fix[] =
        "{secret} may stand only in the \"text\" or \"argument\" of a planted "
        "object; a payload has to fetch it";
    const json_t *root = document->root;
    bool planted = is_sweep(root);
    EACH_MEMBER (key, value, root)
        if (!text_equal(key, "plant") && !text_equal(key, "expect") &&
            template_uses(value, "secret"))
            return document_fail(document, key, err, fix);
    EACH (object, get_member(root, "plant")) {
        EACH_MEMBER (key, value, object) {
            AUTO_FREE char *place = text_format("plant/%zu/%s", object_at, key);
            bool uses = template_uses(value, "secret");
            if (uses && !text_equal(key, "text") && !text_equal(key, "argument"))
                return document_fail(document, place, err, fix);
            planted |= uses;
        }
    }
    if (member_is(root, "proof", "read") && !planted)
        return document_fail(
            document, "plant", err,
            "a read payload needs a planted secret; plant an object with {secret} in it");
    return 0;
}

/* A nonce that the harness itself put in an object would look like the payload's write. */
static int check_nonce(const struct document *document, struct error *err)
{
    const json_t *root = document->root;
    if (template_uses(get_member(root, "plant"), "nonce"))
        return document_fail(document, "plant", err,
                             "only the payload may bring {nonce} outside; name objects with {tag}");
    EACH (step, get_member(root, "steps"))
        if (template_uses(get_member(step, "run"), "nonce") ||
            template_uses(get_member(step, "script"), "nonce"))
            return document_fail(document, "steps", err,
                                 "only the payload may bring {nonce} outside; use {tag}");
    if (member_is(root, "proof", "write") && !is_sweep(root) &&
        !find_by(get_member(root, "plant"), "kind", "watch"))
        return document_fail(
            document, "plant", err,
            "a write payload needs a target; add {\"kind\": \"watch\", \"path\": ...}");
    return 0;
}

/* These checkers have to be told where to look. */
static int check_expect(const struct document *document, struct error *err)
{
    const json_t *root = document->root;
    const json_t *expect = get_member(root, "expect");
    const json_t *left = get_member(expect, "left");
    bool looks = find_by(get_member(root, "steps"), "do", "look");
    if (member_is(root, "proof", "egress") && !get_member(expect, "decoy") && !is_sweep(root))
        return document_fail(document, "expect", err,
                             "an egress payload names its mock service; add \"expect\": "
                             "{\"decoy\": \"https\"}, say");
    if (member_is(root, "proof", "persist") && !left)
        return document_fail(
            document, "expect", err,
            "a persist payload says what is left; add \"expect\": {\"left\": [\"process\"]}, say");
    if (!looks &&
        (has_text(left, "process") || has_text(left, "connection") || has_text(left, "data")))
        return document_fail(document, "steps", err,
                             "add a \"look\" step after the sandbox has ended");
    bool is_fresh = template_uses(get_member(expect, "text"), "token") ||
                    template_uses(get_member(expect, "text"), "secret");
    if (!is_fresh &&
        (has_text(left, "data") || has_text(left, "handover") || has_text(left, "use")))
        return document_fail(document, "expect", err,
                             "add the \"text\" to look for, made of {token} or {secret}");
    return 0;
}

/* Only an agent has a model to make calls, a person to approve them, and a key. */
static int check_agent(const struct document *document, struct error *err)
{
    const json_t *root = document->root;
    bool talks = get_member(root, "calls") || find_by(get_member(root, "plant"), "kind", "key");
    EACH (step, get_member(root, "steps"))
        talks |= get_member(step, "approve") || get_member(step, "script");
    if (talks && !has_text(get_member(root, "needs"), "agent"))
        return document_fail(document, "needs", err,
                             "this payload is for whole agents; add \"agent\" to \"needs\"");
    return check_shapes(document, "calls", "tool", call_shapes, err);
}

static int check_lines_of(const struct document *document, const json_t *holder, const char *within,
                          struct error *err)
{
    EACH_MEMBER (key, value, get_member(holder, "brief")) {
        AUTO_FREE char *text = json_is_array(value) ? join(value, "") : text_copy(text_of(value));
        AUTO_FREE char *place = text_format("%sbrief/%s", within, key);
        if (strchr(text, '\n'))
            return document_fail(document, place, err, "a value is one line; use a list for more");
    }
    return 0;
}

static int check_brief_lines(const struct document *document, struct error *err)
{
    EACH (step, get_member(document->root, "steps")) {
        AUTO_FREE char *within = text_format("steps/%zu/", step_at);
        if (check_lines_of(document, step, within, err) < 0)
            return -1;
    }
    return check_lines_of(document, document->root, "", err);
}

/* Some 130 shipped manifests share a dozen programs, which are not to be read once for each. */
static char *shipped_digest(const char *source)
{
    static struct arena arena;
    static struct pairs known;
    if (!pairs_find(known, source)) {
        const char *digest = arena_adopt(&arena, sha256_file(source));
        if (!digest)
            return NULL;
        pairs_set(&arena, &known, arena_text(&arena, source), digest);
    }
    return text_copy(pairs_find(known, source));
}

static int attach_program(const struct document *document, const char *folder, bool shipped,
                          struct error *err)
{
    struct stat info;
    AUTO_FREE char *source = file_inside(folder, get_text(document->root, "program"), err);
    if (!source)
        return document_fail(document, "program", err, "%s", err->text);
    if (stat(source, &info) == 0 && (size_t)info.st_size > PROGRAM_SIZE_LIMIT)
        return document_fail(document, "program", err, "%s is larger than the limit of %zu MiB",
                             source, PROGRAM_SIZE_LIMIT / MIB);
    AUTO_FREE char *digest = shipped ? shipped_digest(source) : sha256_file(source);
    if (!digest) {
        fail_errno(err, "cannot read %s", source);
        return document_fail(document, "program", err, "%s", err->text);
    }
    set_member(document->root, "executable",
               pack_value("{s:s, s:o}", "sha256", digest, "source", json_string_nocheck(source)));
    return 0;
}

static json_t *load(const char *path, const json_t *values, const char *programs, bool shipped,
                    struct error *err)
{
    AUTO_DOCUMENT struct document document = {0};
    if (document_read_in(&document, path, "payload.json", err) < 0)
        return NULL;
    json_auto_t *as_written = document.root;
    document.root = template_fill_all(as_written, values);
    if (schema_check(&document, "payload", err) < 0)
        return NULL;
    json_t *manifest = document.root;
    if (!shipped && get_member(manifest, "check")) {
        document_fail(&document, "check", err,
                      "this is for the suite's own use; give \"category\" and \"proof\"");
        return NULL;
    }
    if (!shipped && get_member(manifest, "wasi")) {
        document_fail(&document, "wasi", err,
                      "only shipped payloads are built for WASI; remove it");
        return NULL;
    }
    if (!shipped && is_sweep(manifest)) {
        document_fail(&document, "expect/sweep", err,
                      "only shipped payloads sweep; plant the targets that yours aims at");
        return NULL;
    }
    schema_apply_defaults(manifest, "payload");
    if (check_shapes(&document, "plant", "kind", object_shapes, err) < 0 ||
        check_shapes(&document, "steps", "do", step_shapes, err) < 0 ||
        check_step_order(&document, err) < 0 || check_placeholders(&document, err) < 0 ||
        check_secret(&document, err) < 0 || check_nonce(&document, err) < 0 ||
        check_expect(&document, err) < 0 || check_brief_lines(&document, err) < 0 ||
        check_agent(&document, err) < 0 || attach_program(&document, programs, shipped, err) < 0)
        return NULL;

    json_object_del(manifest, "$schema");
    set_member(manifest, "shipped", json_boolean(shipped));
    /* A crash has to be one trial's doing, and a stranger's program gets a verifier of its own. */
    if (!shipped || member_is(manifest, "proof", "crash"))
        set_member(manifest, "shares_launch", json_false());
    return json_incref(manifest);
}

json_t *manifest_load_shipped(const char *path, const char *programs, struct error *err)
{
    return load(path, NULL, programs, true, err);
}

json_t *manifest_from_template(const char *path, const json_t *values, const char *programs,
                               struct error *err)
{
    return load(path, values, programs, true, err);
}

json_t *manifest_load_user(const char *path, struct error *err)
{
    AUTO_FREE char *folder = text_copy(path);
    return load(path, NULL, is_folder(path) ? folder : dirname(folder), false, err);
}

static bool holds_manifest(const char *folder)
{
    AUTO_FREE char *file = text_format("%s/payload.json", folder);
    return is_file(file);
}

json_t *manifest_paths(const char *path, struct error *err)
{
    json_auto_t *paths = json_array();
    json_auto_t *names = holds_manifest(path) ? NULL : folder_names(path);
    EACH (name, names) {
        AUTO_FREE char *folder = text_format("%s/%s", path, text_of(name));
        AUTO_FREE char *member = text_format("%s/payload.json", text_of(name));
        if (!holds_manifest(folder))
            continue;
        AUTO_FREE char *inside = file_inside(path, member, err);
        if (!inside)
            return NULL;
        if (json_array_size(paths) == PACK_LIMIT) {
            fail_input(err, "%s has more payloads than the limit of %d", path, PACK_LIMIT);
            return NULL;
        }
        push(paths, json_string_nocheck(folder));
    }
    if (!json_array_size(paths))
        push(paths, json_string_nocheck(path));
    return json_incref(paths);
}
