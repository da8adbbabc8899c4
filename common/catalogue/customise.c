#include "common/catalogue/customise.h"

#include "common/catalogue/config.h"
#include "common/catalogue/profile_loader.h"
#include "common/formats/schema.h"
#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/template.h"
#include "common/support/text.h"
#include "common/verifier/world.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PACKAGE_FOLDER "/var/cache/sandsieve"
enum { MEMORY_MARGIN_MIB = 384, MEMORY_FIT_LIMIT_MIB = 8192 };

void profile_note(json_t *profile, const char *text)
{
    push_once(get_or_add(profile, "changes", json_array), text);
}

int profile_add_file(json_t *profile, const char *option, const char *source, const char *target,
                     struct error *err)
{
    AUTO_FREE char *real = realpath(source, NULL);
    AUTO_FREE char *digest = real && is_file(real) ? sha256_file(real) : NULL;
    json_auto_t *declared = json_object();
    put_text(declared, target, "");
    if (!digest)
        return fail_input(err, "%s: %s is not a file that can be read", option, source);
    if (profile_check_option(option, "files", declared, err) < 0)
        return -1;
    set_member(get_member(profile, "files"), target,
               pack_value("{s:s, s:b, s:o}", "sha256", digest, "executable",
                          access(real, X_OK) == 0, "source", json_string_nocheck(real)));
    return 0;
}

void profile_add_to_script(json_t *profile, const char *key, const char *before, const char *after)
{
    set_member(profile, key, make_format("%s\n%s\n%s", before, get_text(profile, key), after));
}

void profile_stage_file(json_t *profile, const char *target, enum script script)
{
    put_text(get_or_add(profile, "file_stages", json_object), target, script_names[script]);
}

static int add_guest_file(json_t *profile, const char *value, struct error *err)
{
    const char *colon = strrchr(value, ':');
    if (!colon)
        return fail_input(err, "--guest-file: write SRC:DEST, such as ./tool:/usr/local/bin/tool");
    AUTO_FREE char *source = must(strndup(value, (size_t)(colon - value)));
    const json_t *supplied = find_by(get_member(profile, "supplied"), "path", colon + 1);
    if (supplied)
        return fail_input(err, "--guest-file: %s would replace %s, which was given with --config",
                          colon + 1, get_text(supplied, "file"));
    return profile_add_file(profile, "--guest-file", source, colon + 1, err);
}

static int add_debian_package(json_t *profile, const char *name, struct error *err)
{
    json_auto_t *declared = pack_value("[o]", make_text(name));
    if (profile_check_option("--guest-package", "packages", declared, err) < 0)
        return -1;
    push_once(get_member(profile, "packages"), name);
    return 0;
}

/* Of each "a (>= 1) | b" in the package's dependencies, "a" is fetched from Debian. */
static int add_dependencies(json_t *profile, const char *path, struct error *err)
{
    AUTO_FREE char *word = text_shell_word(path);
    AUTO_FREE char *command = text_format(
        "dpkg-deb --show --showformat '${Pre-Depends},${Depends}' -- %s 2>/dev/null", word);
    AUTO_BUFFER struct buffer fields = {.limit = 64 * KIB};
    FILE *output = must(popen(command, "re"));
    fd_read_all(fileno(output), &fields);
    if (pclose(output) != 0)
        return fail_input(err, "--guest-package: %s is not a Debian package that dpkg-deb can read",
                          path);
    char *rest = fields.data;
    for (char *name; (name = strsep(&rest, ","));) {
        name += strspn(name, " \n");
        name[strcspn(name, " \n(|:")] = '\0';
        if (*name && add_debian_package(profile, name, err) < 0)
            return -1;
    }
    return 0;
}

/* A package file's own scripts run in the verifier, before the profile's daemons start. */
static int add_guest_package(json_t *profile, const char *value, struct error *err)
{
    if (!text_ends(value, ".deb"))
        return add_debian_package(profile, value, err);
    AUTO_FREE char *target =
        text_format(PACKAGE_FOLDER "/%zu.deb", json_object_size(get_member(profile, "files")));
    AUTO_FREE char *install =
        text_format("DEBIAN_FRONTEND=noninteractive dpkg --install %s", target);
    if (profile_add_file(profile, "--guest-package", value, target, err) < 0)
        return -1;
    profile_add_to_script(profile, "services", install, "");
    return add_dependencies(profile, value, err);
}

/* "-v a:b" is a flag and its value; anything else is one word. */
static int add_run_argument(json_t *profile, const char *value, struct error *err)
{
    if (!template_uses(get_member(profile, "launch"), "run_args") &&
        !template_uses(get_member(profile, "prepare"), "run_args"))
        return fail_input(err,
                          "--run-arg: the command of %s has no {run_args}; put the flag in --wrap, "
                          "or in a profile of your own",
                          get_text(profile, "id"));
    size_t flag = *value == '-' ? strcspn(value, " =") : 0;
    json_auto_t *words = flag && value[flag] == ' '
                             ? pack_value("[o, o]", make_format("%.*s", (int)flag, value),
                                          make_text(value + flag + 1))
                             : pack_value("[o]", make_text(value));
    EACH (word, words) {
        AUTO_FREE char *quoted = text_shell_word(text_of(word));
        push(get_or_add(profile, "run_args", json_array), make_text(quoted));
    }
    return 0;
}

/* Of several pins, the product is the one that the user names, or else whose version is reported.
 */
static int set_version(json_t *profile, const char *value, struct error *err)
{
    static const char *const sources[] = {"npm", "conda"};
    const char *sign = strrchr(value, '@'), *package = NULL, *source = NULL;
    AUTO_FREE char *named = sign ? must(strndup(value, (size_t)(sign - value))) : NULL;
    AUTO_FREE char *reported = json_dumps(get_member(profile, "version"), JSON_ENCODE_ANY);
    size_t pins = 0, meant = 0;
    for (size_t i = 0; i < COUNT(sources); i++) {
        EACH_MEMBER (name, version, get_member(profile, sources[i])) {
            AUTO_FREE char *folder = text_format("node_modules/%s/", name);
            bool is_meant = named ? text_equal(name, named) : reported && strstr(reported, folder);
            if (is_meant || !pins) {
                package = name;
                source = sources[i];
            }
            pins++;
            meant += is_meant;
        }
    }
    if (!pins)
        return fail_input(err,
                          "--sandbox-version: %s pins no version, since it comes from Debian; try "
                          "another build with --guest-package FILE.deb",
                          get_text(profile, "id"));
    if (meant != 1 && (named || pins > 1))
        return fail_input(err, "--sandbox-version: name a package that %s pins, as in %s@%s",
                          get_text(profile, "id"), package, sign ? sign + 1 : value);
    put_text(get_member(profile, source), package, sign ? sign + 1 : value);
    return profile_check_option("--sandbox-version", source, get_member(profile, source), err);
}

/* The profile's "accepts" says where such a file goes, and what else has to change for it. */
static int add_accepted(json_t *profile, const char *option, const json_t *how, const char *source,
                        enum script stage, struct error *err)
{
    if (!how)
        return fail_input(err,
                          "%s: %s takes no such file; `sandsieve list profiles --json` shows what "
                          "each profile \"accepts\"",
                          option, get_text(profile, "id"));
    if (profile_add_file(profile, option, source, get_text(how, "path"), err) < 0)
        return -1;
    json_object_update(get_member(profile, "settings"), get_member(how, "settings"));
    if (stage != SCRIPT_SETUP)
        profile_stage_file(profile, get_text(how, "path"), stage);
    if (get_member(how, "setup"))
        profile_add_to_script(profile, script_names[stage], "", get_text(how, "setup"));
    EACH (change, get_member(how, "changes"))
        profile_note(profile, text_of(change));
    return 0;
}

static int add_image(json_t *profile, const char *value, struct error *err)
{
    return add_accepted(profile, "--image", get_member(get_member(profile, "accepts"), "image"),
                        value, SCRIPT_LOAD, err);
}

static void note_supplied(json_t *profile, const json_t *how, const char *source)
{
    json_t *supplied = pack_value("{s:O, s:o, s:O, s:O}", "rule", get_member(how, "summary"),
                                  "file", make_text(basename(source)), "path",
                                  get_member(how, "path"), "boundary", get_member(how, "boundary"));
    json_object_set(supplied, "replaced_by", get_member(how, "replaced_by"));
    push(get_or_add(profile, "supplied", json_array), supplied);
}

int profile_add_config(json_t *profile, const json_t *how, const char *path,
                       const struct scanned_file *scanned, struct error *err)
{
    if (add_accepted(profile, "--config", how, path, scanned ? SCRIPT_ENTER : SCRIPT_SETUP, err) <
        0)
        return -1;
    if (get_member(how, "boundary"))
        note_supplied(profile, how, path);
    return config_read(profile, how, path, scanned, err);
}

/* A sandbox takes one file, and an agent one for each layer of its settings. */
static int add_configs(json_t *profile, struct texts given, struct error *err)
{
    const json_t *layers = get_member(get_member(profile, "accepts"), "layers");
    if (!layers && given.count > 1)
        return fail_input(err, "--config: %s takes only one file", get_text(profile, "id"));
    if (!layers)
        return given.count
                   ? profile_add_config(profile,
                                        get_member(get_member(profile, "accepts"), "config"),
                                        FIRST(given), NULL, err)
                   : 0;
    json_auto_t *paths = value_texts(given);
    json_auto_t *chosen = config_layers(layers, paths, err);
    EACH_MEMBER (layer, path, chosen) {
        AUTO_FREE char *change =
            text_format("%s is the %s layer of the settings.", basename(text_of(path)), layer);
        profile_note(profile, change);
        if (profile_add_config(profile, get_member(layers, layer), text_of(path), NULL, err) < 0)
            return -1;
    }
    return chosen ? 0 : -1;
}

const char *customising_option(const struct customisation *custom)
{
    return custom->images.count             ? "image"
           : custom->run_args.count         ? "run-arg"
           : custom->sandbox_versions.count ? "sandbox-version"
           : custom->guest_packages.count   ? "guest-package"
           : custom->guest_files.count      ? "guest-file"
           : custom->configs.count          ? "config"
           : custom->allow_hosts.count      ? "allow-host"
                                            : NULL;
}

static int add_each(json_t *profile, struct texts values,
                    int (*add)(json_t *profile, const char *value, struct error *err),
                    struct error *err)
{
    FOR_EACH (value, values)
        if (add(profile, value, err) < 0)
            return -1;
    return 0;
}

static int set_hosts(json_t *profile, struct texts names, struct error *err)
{
    set_member(profile, "allow_hosts", value_texts(names));
    return profile_check_option("--allow-host", "allow_hosts", get_member(profile, "allow_hosts"),
                                err);
}

int customise_profile(json_t *profile, const struct customisation *custom, struct error *err)
{
    if (custom->images.count > 1)
        return fail_input(err, "--image is given twice; keep one");
    if (add_configs(profile, custom->configs, err) < 0 ||
        add_each(profile, custom->images, add_image, err) < 0 ||
        add_each(profile, custom->run_args, add_run_argument, err) < 0 ||
        add_each(profile, custom->sandbox_versions, set_version, err) < 0 ||
        add_each(profile, custom->guest_packages, add_guest_package, err) < 0 ||
        add_each(profile, custom->guest_files, add_guest_file, err) < 0 ||
        (custom->allow_hosts.count && set_hosts(profile, custom->allow_hosts, err) < 0))
        return -1;
    if (customising_option(custom)) {
        profile_adopt(profile, profile);
        json_object_del(profile, "source");
    }
    return 0;
}

json_t *profile_at_version(const json_t *profile, const char *version, struct error *err)
{
    json_auto_t *copy = json_deep_copy(profile);
    const char *sign = strrchr(version, '@');
    AUTO_FREE char *id =
        text_format("%s" VERSION_INFIX "%s", get_text(profile, "id"), sign ? sign + 1 : version);
    for (char *at = id; *at; at++)
        *at = (char)(*at == '+' ? '_' : tolower((unsigned char)*at));
    put_text(copy, "id", id);
    return set_version(copy, version, err) < 0 ? NULL : json_incref(copy);
}

static struct texts setup_lines(struct arena *arena, const json_t *profile)
{
    return texts_split(
        arena, arena_adopt(arena, profile_script(profile, "setup", WORLD_WORKSPACE, false)), "\n");
}

/* Only the suite's own lines are known not to. */
static bool setup_may_use_project(const json_t *profile, const json_t *shipped)
{
    AUTO_ARENA struct arena arena = {0};
    struct texts known = {0};
    EACH_MEMBER (id, other, shipped) {
        struct texts lines = setup_lines(&arena, other);
        FOR_EACH (line, lines)
            texts_add(&arena, &known, line);
    }
    struct texts own = setup_lines(&arena, profile);
    FOR_EACH (line, own)
        if (*line && !texts_have(known, line))
            return true;
    return false;
}

static void put_off_setup(json_t *profile)
{
    for (enum script script = SCRIPT_LOAD; script >= SCRIPT_SETUP; script--) {
        profile_add_to_script(profile, "enter", get_text(profile, script_names[script]), "");
        json_object_del(profile, script_names[script]);
    }
}

/* The project comes first, since a set-up's own steps work on it. */
int profile_add_workspace(json_t *profile, const struct workspace *workspace, const json_t *shipped,
                          struct error *err)
{
    if (!get_member(profile, "scanned") && setup_may_use_project(profile, shipped))
        put_off_setup(profile);
    profile_add_to_script(profile, "enter", WORLD_SUITE "/project.sh", "");
    profile_stage_file(profile, WORLD_PROJECT_ARCHIVE, SCRIPT_ENTER);
    profile_adopt(profile, profile);
    FOR_EACH (note, workspace->notes)
        profile_note(profile, note);
    return profile_add_file(profile, "--workspace", workspace->archive, WORLD_PROJECT_ARCHIVE, err);
}

/* A limit above the verifier's own memory could never be seen to hold. */
static void fit_memory(json_t *profile, const char *text, long long reserved_mib)
{
    regex_t limit;
    regmatch_t match[4];
    if (regcomp(&limit, "(--memory[= ]|[ ']-m[ ']+|MemoryMax=)[ ']*([0-9.]+) ?([gm])",
                REG_EXTENDED | REG_ICASE) != 0)
        return;
    bool found = regexec(&limit, text, COUNT(match), match, 0) == 0;
    regfree(&limit);
    double mib = found ? strtod(text + match[2].rm_so, NULL) *
                             (strchr("gG", text[match[3].rm_so]) ? 1024 : 1)
                       : 0;
    if (mib <= WORLD_MEMORY_MIB - MEMORY_MARGIN_MIB || mib > MEMORY_FIT_LIMIT_MIB)
        return;
    long long size = (long long)mib + 2LL * MEMORY_MARGIN_MIB + reserved_mib;
    AUTO_FREE char *note =
        text_format("The test VM has %lld MiB, so that the memory limit is below that.", size);
    set_member(get_member(profile, "vm"), "memory_mib", json_integer(size));
    profile_note(profile, note);
}

void profile_fit_memory(json_t *profile, const char *text)
{
    if (!get_member(get_member(profile, "vm"), "memory_mib"))
        fit_memory(profile, text, 0);
}

void profile_grow_memory(json_t *profile, const char *text)
{
    fit_memory(profile, text,
               get_number(get_member(profile, "vm"), "memory_mib") - WORLD_MEMORY_MIB);
}

void profile_fit_hosts(json_t *profile, const char *launch)
{
    json_t *hosts = get_member(profile, "allow_hosts");
    if (json_array_size(hosts) != 1 || !has_text(hosts, "*") ||
        !pattern_matches("--net(work)?[= ']+none|--unshare-net", launch) ||
        pattern_matches("proxy|PROXY|--share-net", launch))
        return;
    json_array_clear(hosts);
    profile_note(profile, "The command turns the network off, so no host is taken to be allowed.");
}
