/* Fits the test VM to a set-up's containers, readies it for their downloads, and says which
 * findings a stand-in cannot confirm. */
#include "scan/containers/containers.h"

#include "common/catalogue/customise.h"
#include "scan/proxy/holding.h"

#include <stdlib.h>
#include <string.h>

#define NETWORK_RIGHTS                                                                             \
    "^-*(privileged(=true)?|(cap.add|capAdd)=(CAP_|cap_)?(NET_ADMIN|net_admin|ALL|all))$"
/* Whoever may set up the network can close these, and a start script is how they do. */
#define FIREWALL_GAPS                                                                              \
    "network dns allowlist upload private-name host-network inbound shared-network "               \
    "network-rights restart start-scripts"
/* These take root in the container, or a way to become it. */
#define USER_GAPS "root network-rights file-rights"
#define SETS_UP_FIREWALL "iptables|ipset|nft |ufw "
#define URL "https?://[A-Za-z0-9.-]+(:[0-9]+)?/[A-Za-z0-9._/-]+"
enum { CPU_LIMIT = 64, BUILD_MEMORY_MIB = 2048, URL_LIMIT = 10 };

static void fit_cpus(struct reading *reading, double wanted)
{
    json_t *size = get_member(reading->setup->profile, "vm");
    long long count = wanted > CPU_LIMIT ? CPU_LIMIT : (long long)(wanted + 0.999);
    if (count > 1 && count > get_number(size, "cpus"))
        set_member(size, "cpus", json_integer(count));
}

/* Docker refuses a container that asks for more processors than the machine has. */
int containers_take_setting(struct reading *reading, const struct node *node, const char *setting)
{
    const char *value = strchr(setting, '=') ? strchr(setting, '=') + 1 : "";
    const char *last = pattern_start("[0-9]+$", value);
    reading->containers.sets_up_network |= pattern_matches(NETWORK_RIGHTS, setting);
    reading->containers.names_user |=
        pattern_matches("^-*privileged(=true)?$|^(-u|--user)=", setting);
    if (pattern_matches("^-*(cpus|cpu.count)=", setting))
        fit_cpus(reading, strtod(value, NULL));
    if (last && pattern_matches("^-*cpuset(-cpus)?=", setting))
        fit_cpus(reading, strtod(last, NULL) + 1);
    return pattern_matches("^-*platform=", setting)
               ? platform_check(reading, value, node_place(reading->arena, node))
               : 0;
}

/* A command that raises a firewall is blamed for what gets through, but opens nothing. */
static bool has_risk_for(const struct setup *setup, const char *gap)
{
    FOR_EACH (risk, setup->risks)
        if (!risk->is_needed && texts_have(risk->cause->gaps, gap))
            return true;
    return false;
}

/* Without the right to set up its network, no image and no command can close that. */
static void add_doubts(struct reading *reading)
{
    struct arena *arena = reading->arena;
    struct setup *setup = reading->setup;
    const struct container_facts *facts = &reading->containers;
    struct texts by_firewall = texts_split(arena, FIREWALL_GAPS, " ");
    struct texts by_user = texts_split(arena, USER_GAPS, " ");
    FOR_EACH (gap, by_user)
        if (facts->sandbox_stands_in && !facts->names_user)
            pairs_set(arena, &setup->doubts, gap,
                      "the real image may have another user than its stand-in");
    FOR_EACH (gap, by_firewall) {
        if (text_equal(gap, "host-network") && has_risk_for(setup, gap))
            continue;
        if (facts->lacks_unknown_feature)
            pairs_set(arena, &setup->doubts, gap,
                      "a feature that was left out may raise a firewall");
        if (facts->sets_up_network && facts->has_stand_in)
            pairs_set(arena, &setup->doubts, gap, "the real image may raise a firewall");
        if (facts->sets_up_network)
            APPEND(arena, setup->command_doubts, gap);
    }
}

static void add_urls(struct arena *arena, struct texts *words, const char *text)
{
    if (!pattern_matches(SETS_UP_FIREWALL, text))
        return;
    for (size_t length;
         words->count < URL_LIMIT && (text = pattern_group("(" URL ")", 1, text, &length));
         text += length)
        texts_add(arena, words, arena_format(arena, "%.*s", (int)length, text));
}

/* Those that the project's firewall scripts name, some of which may list address ranges. */
static struct texts firewall_urls(const struct reading *reading)
{
    const struct project_copy *project = reading->scan->project;
    struct texts urls = {0};
    struct error unread;
    FOR_EACH (tree, reading->setup->trees)
        add_urls(reading->arena, &urls, tree->text);
    FOR_EACH (file, project->files) {
        bool may_be_script =
            text_ends(file->path, ".sh") || strstr(basename(file->path), "firewall");
        const struct buffer *script =
            may_be_script ? project_read(project, file->path, &unread) : NULL;
        if (script)
            add_urls(reading->arena, &urls, buffer_text(script));
    }
    return urls;
}

static int trust_authorities(struct reading *reading)
{
    struct scan *scan = reading->scan;
    json_t *profile = reading->setup->profile;
    const char *own = text_or(scan->request->authority, "");
    const char *staged = *own ? stage_bytes(scan, own, strlen(own)) : NULL;
    profile_add_to_script(profile, "load", WORLD_SUITE "/trust.sh", "");
    NOTE(reading, "Its containers also trust the certificates of the mock services.");
    if (!*own)
        return 0;
    profile_stage_file(profile, SCAN_FOLDER "/authorities.crt", SCRIPT_LOAD);
    return staged ? profile_add_file(profile, "--online-ca", staged, SCAN_FOLDER "/authorities.crt",
                                     scan->err)
                  : -1;
}

int containers_finish(struct reading *reading)
{
    struct arena *arena = reading->arena;
    json_t *profile = reading->setup->profile;
    const struct container_facts *facts = &reading->containers;
    bool downloads = reading->setup->downloads = reading->scan->request->registry;
    add_doubts(reading);
    proxy_check(reading);
    if (downloads && get_number(get_member(profile, "vm"), "memory_mib") < BUILD_MEMORY_MIB)
        set_member(get_member(profile, "vm"), "memory_mib", json_integer(BUILD_MEMORY_MIB));
    if (facts->builds && downloads)
        push_once(get_member(profile, "packages"), "docker-buildx");
    struct texts urls =
        downloads && facts->sets_up_network ? firewall_urls(reading) : (struct texts){0};
    if (urls.count)
        APPEND(arena, reading->private_steps,
               arena_format(arena, WORLD_SUITE "/ranges.sh %s", texts_join(arena, urls, " ")));
    bool is_docker = !text_equal(reading->setup->kind->tool, "podman");
    return is_docker && (downloads || facts->has_real_image) ? trust_authorities(reading) : 0;
}
