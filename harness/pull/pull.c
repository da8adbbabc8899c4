#include "harness/pull/pull.h"

#include "common/formats/schema.h"
#include "common/support/crypto.h"
#include "common/support/file.h"
#include "common/support/interrupt.h"
#include "common/support/progress.h"
#include "common/support/scratch.h"
#include "common/support/text.h"
#include "harness/image/cache.h"
#include "harness/pull/fenced.h"

#include <stdlib.h>
#include <string.h>

#define ARCHIVE "image.tar"
#define DOCKER_HUB "registry-1.docker.io"
enum { PULL_ESTIMATE_S = 60, WORDS_LIMIT = 500 };

struct puller {
    struct registry registry;
    struct arena *arena;
    const struct relay *relay;
    const char *authority;
    const char *folder; /* private, with the authority in it; null until the first use */
    struct cache cache;
    struct pairs manifests;
    struct texts plain; /* the registries that turned out to speak HTTP */
};

struct reference {
    const char *registry;   /* with its port, if it has one */
    const char *repository; /* with its registry */
    const char *whole;      /* with a tag or a digest, but not both */
};

static struct reference reference_of(struct arena *arena, const char *name)
{
    const char *digest = strchrnul(name, '@');
    const char *last = text_or(memrchr(name, '/', (size_t)(digest - name)), name);
    const char *first = arena_format(arena, "%.*s", (int)strcspn(name, "/"), name);
    bool has_registry = last > name && pattern_matches("[.:]|^localhost$", first) &&
                        !pattern_matches("^(index[.])?docker[.]io$", first);
    const char *repository =
        arena_format(arena, "%.*s", (int)(last - name) + (int)strcspn(last, ":@"), name);
    return (struct reference){has_registry ? first : DOCKER_HUB, repository,
                              *digest ? arena_format(arena, "%s%s", repository, digest) : name};
}

static const struct uplink_host *named_host(const struct puller *puller, const char *registry)
{
    const char *port = strchr(registry, ':');
    return relay_host(puller->relay,
                      arena_format(puller->arena, "%.*s", (int)strcspn(registry, ":"), registry),
                      port ? (int)strtol(port + 1, NULL, 10) : 443);
}

static void close_cache(void *cache)
{
    cache_close(cache);
}

static int get_ready(struct puller *puller, struct error *err)
{
    if (puller->folder)
        return 0;
    interrupt_catch();
    if (cache_open(&puller->cache, err) < 0)
        return -1;
    arena_defer(puller->arena, close_cache, &puller->cache);
    if (!(puller->folder = scratch_for(puller->arena, err)))
        return -1;
    return file_write(arena_format(puller->arena, "%s/authority.crt", puller->folder),
                      puller->authority, strlen(puller->authority), 0600, err);
}

static const char *last_words(struct arena *arena, const struct buffer *errors)
{
    const char *message = strstr(buffer_text(errors), "msg=");
    return arena_adopt(
        arena, text_excerpt(message ? message + strlen("msg=") : buffer_text(errors), WORDS_LIMIT));
}

struct errand {
    const char *verb;
    const char *prefix; /* of the options for the source */
    const char *source, *last;
    const char *folder;
};

/* A login is only for a registry that the user has named. One that they gave an address for may
 * turn out to speak plain HTTP. */
static int call_skopeo(struct puller *puller, struct reference reference, struct errand call,
                       struct buffer *output, struct error *err)
{
    struct arena *arena = puller->arena;
    const struct uplink_host *host = named_host(puller, reference.registry);
    bool is_plain = texts_have(puller->plain, reference.registry);
    AUTO_BUFFER struct buffer errors = {.limit = MIB};
    struct texts argv = texts_split(
        arena, "skopeo --insecure-policy --override-os=linux --override-arch=amd64", " ");
    APPEND(arena, argv, arena_format(arena, "--tmpdir=%s", call.folder));
    APPEND(arena, argv, call.verb);
    APPEND(arena, argv, arena_format(arena, "--%scert-dir=%s", call.prefix, puller->folder));
    APPEND(arena, argv,
           arena_format(arena, "--%stls-verify=%s", call.prefix, is_plain ? "false" : "true"));
    if (!host)
        APPEND(arena, argv, arena_format(arena, "--%sno-creds", call.prefix));
    APPEND(arena, argv, arena_format(arena, "docker://%s", call.source));
    APPEND(arena, argv, call.last);
    int status =
        fenced_run(puller->relay, &(struct fenced){argv, call.folder, output, &errors}, err);
    if (status <= 0)
        return status;
    if (!is_plain && host && host->address &&
        pattern_matches("gave HTTP response|look like a TLS handshake", buffer_text(&errors))) {
        APPEND(arena, puller->plain, reference.registry);
        return call_skopeo(puller, reference, call, output, err);
    }
    bool may_need_login =
        !host && pattern_matches("unauthorized|denied|authentication", buffer_text(&errors));
    return fail_input(
        err, "cannot pull %s: %s%s", reference.whole,
        status == 127 ? "--online needs skopeo, which did not start; install it"
                      : last_words(arena, &errors),
        may_need_login
            ? arena_format(arena, " To use your login, add --online-host %s.", reference.registry)
            : "");
}

static const char *describe(struct registry *registry, const char *name, struct error *err)
{
    struct puller *puller = (struct puller *)registry;
    struct reference reference = reference_of(puller->arena, name);
    AUTO_BUFFER struct buffer manifest = {.limit = 4 * MIB};
    if (pairs_find(puller->manifests, name))
        return pairs_find(puller->manifests, name);
    if (get_ready(puller, err) < 0 ||
        call_skopeo(puller, reference,
                    (struct errand){"inspect", "", reference.whole, "--raw", puller->folder},
                    &manifest, err) < 0)
        return NULL;
    pairs_set(puller->arena, &puller->manifests, name,
              arena_text(puller->arena, buffer_text(&manifest)));
    return pairs_find(puller->manifests, name);
}

/* An image is pulled by the digest that is its key, so a tag that moves meanwhile does no harm. */
static const char *pull(struct registry *registry, const char *name, struct error *err)
{
    struct puller *puller = (struct puller *)registry;
    struct arena *arena = puller->arena;
    struct reference reference = reference_of(arena, name);
    const char *manifest = describe(registry, name, err);
    AUTO_ENTRY struct entry entry = {0};
    if (!manifest)
        return NULL;
    const char *digest = arena_adopt(arena, sha256_hex(manifest, strlen(manifest)));
    int ready = entry_open(&entry, &puller->cache, "image", name, digest, err);
    if (ready == 0) {
        AUTO_BUFFER struct buffer output = {.limit = MIB};
        const struct errand copy = {
            "copy", "src-", arena_format(arena, "%s@sha256:%s", reference.repository, digest),
            "docker-archive:" ARCHIVE, entry.draft};
        progress_begin(PULL_ESTIMATE_S, "Pulling %s (once)", name);
        ready =
            call_skopeo(puller, reference, copy, &output, err) < 0 ? -1 : entry_commit(&entry, err);
        progress_end();
    }
    return ready < 0 ? NULL : arena_format(arena, "%s/" ARCHIVE, entry.path);
}

struct registry *registry_new(struct arena *arena, const struct relay *relay, const char *authority)
{
    struct puller puller = {
        .registry = {pull, describe}, .arena = arena, .relay = relay, .authority = authority};
    return &ARENA_NEW(arena, puller)->registry;
}
