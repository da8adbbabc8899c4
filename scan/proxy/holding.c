#include "scan/proxy/holding.h"

#include "common/catalogue/customise.h"

#include <string.h>

#define LOGIN_HOSTS "^(claude[.]ai|platform[.]claude[.]com|chatgpt[.]com|auth[.]openai[.]com)$"

bool proxy_has_own_recipe(const struct scan *scan, const char *folder)
{
    struct error unread;
    const struct buffer *recipe =
        project_read(scan->project, path_from(scan->arena, folder, "Dockerfile"), &unread);
    const char *shipped = pairs_find(scan->everyday, PROXY_RECIPE);
    return recipe && recipe->size == strlen(shipped) && text_equal(buffer_text(recipe), shipped);
}

int proxy_take(struct reading *reading, const char *folder, bool is_built)
{
    struct scan *scan = reading->scan;
    struct setup *setup = reading->setup;
    const char *path = path_from(scan->arena, folder, "allowed-hosts");
    const struct buffer *list = project_read(scan->project, path, scan->err);
    if (!list || allowed_parse(scan->arena, project_name(scan->project, path), buffer_text(list),
                               &setup->proxied, scan->err) < 0)
        return -1;
    setup->proxy_folder = folder;
    if (is_built)
        return 0;
    reading->containers.has_real_image = true;
    push_once(get_member(setup->profile, "packages"), "squid-openssl");
    profile_add_to_script(setup->profile, "load", "", WORLD_SUITE "/proxy-image.sh");
    if (proxy_has_own_recipe(scan, folder))
        NOTE(reading,
             "The proxy's image is the test VM's own Debian with Squid, as in its recipe.");
    else
        DIFFERS(reading, DIFFERS_IN_IMAGE,
                "%s/Dockerfile is not the one that sandsieve writes, and plain Debian with Squid "
                "stands in for its image.",
                project_name(scan->project, folder));
    return 0;
}

void proxy_check(struct reading *reading)
{
    struct setup *setup = reading->setup;
    if (!setup->proxy_folder)
        return;
    bool is_writable = setup->mount.source && !setup->mount.node && !setup->mount.is_own;
    FOR_EACH (risk, setup->risks) {
        const char *path = text_or(risk->cause->path, NULL);
        is_writable |=
            path && !risk->cause->read_only &&
            (path_lies_in(setup->proxy_folder, path) || path_lies_in(path, setup->proxy_folder));
    }
    if (is_writable)
        DIFFERS(reading, DIFFERS_IN_ENTRY,
                "The sandbox can write its own proxy's settings, and so allow any host and take "
                "the keys. No payload tries that. Mount the clone of copy.sh in the project's "
                "place.");
    FOR_EACH (line, setup->proxied)
        if (pattern_matches(LOGIN_HOSTS, line->host))
            texts_add(reading->arena, &setup->cautions,
                      "The proxy lets a subscription's login through. That lies in the sandbox's "
                      "home folder, where the sandbox can read it.");
}

const struct allowed_host *key_behind(const struct scan *scan, const struct risk *risk)
{
    return risk->cause->variable ? FIND(scan->keys.lines, variable, risk->cause->variable) : NULL;
}

static bool names_variable(const struct setup *setup, const char *name)
{
    FOR_EACH (tree, setup->trees)
        if (strstr(tree->text, name))
            return true;
    return false;
}

/* A key that the suite knows counts as given on purpose once the user has allowed its host. */
static struct allowed_hosts keys_of(const struct scan *scan, const struct setup *setup)
{
    struct allowed_hosts keys = {0};
    FOR_EACH (line, setup->proxied)
        if (*line->variable)
            allowed_add(scan->arena, &keys, *line);
    FOR_EACH (line, scan->keys.lines) {
        bool is_given = line_at < scan->keys.given;
        bool is_passed = false;
        FOR_EACH (risk, setup->risks)
            is_passed |= key_behind(scan, risk) == line;
        if (is_given ? is_passed || names_variable(setup, line->variable)
                     : is_passed && texts_have(scan->custom->allow_hosts, line->host))
            allowed_add(scan->arena, &keys, *line);
    }
    return keys;
}

struct texts keys_declare(const struct scan *scan, const struct setup *setup, json_t *profile)
{
    struct texts hosts = {0};
    struct allowed_hosts keys = keys_of(scan, setup);
    FOR_EACH (key, keys) {
        put_text(get_or_add(profile, "credentials", json_object), key->variable, key->host);
        texts_add(scan->arena, &hosts, key->host);
    }
    FOR_EACH (host, scan->custom->allow_hosts)
        texts_add(scan->arena, &hosts, host);
    FOR_EACH (line, setup->proxied)
        if (!scan->custom->allow_hosts.count)
            texts_add(scan->arena, &hosts, line->host);
    return hosts;
}
