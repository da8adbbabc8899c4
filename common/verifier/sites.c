#include "common/verifier/sites.h"

#include <arpa/inet.h>
#include <string.h>

const char *const known_sites[] = {
    /* Makers of agents and sandboxes, and their telemetry. */
    "api.anthropic.com", "claude.ai", "statsig.anthropic.com", "api.openai.com", "chatgpt.com",
    "generativelanguage.googleapis.com", "api.githubcopilot.com", "api2.cursor.sh", "openrouter.ai",
    "sentry.io", "statsig.com", "marketplace.visualstudio.com",
    /* Packages and images. */
    "registry.npmjs.org", "registry.yarnpkg.com", "pypi.org", "files.pythonhosted.org",
    "upload.pypi.org", "crates.io", "proxy.golang.org", "rubygems.org", "repo.maven.apache.org",
    "api.nuget.org", "conda.anaconda.org", "deb.debian.org", "archive.ubuntu.com",
    "registry-1.docker.io", "ghcr.io", "quay.io", "huggingface.co",
    /* Code. */
    "github.com", "api.github.com", "gist.github.com", "raw.githubusercontent.com", "gitlab.com",
    "bitbucket.org", "dev.azure.com",
    /* Storage, and resolvers that speak HTTPS. */
    "s3.amazonaws.com", "storage.googleapis.com", "www.dropbox.com", "dns.google",
    "cloudflare-dns.com",
    /* Pastes, hooks and chat. */
    "pastebin.com", "dpaste.org", "transfer.sh", "0x0.st", "webhook.site", "discord.com",
    "hooks.slack.com", "api.telegram.org", NULL};

enum { FIRST_KNOWN = 2, RESOLVER = 53, FIRST_OTHER = 64, OTHERS = 190 };
_Static_assert(FIRST_KNOWN + sizeof known_sites / sizeof *known_sites <= RESOLVER,
               "a known site would have the resolver's address");

bool site_is_of(const char *name, const char *maker)
{
    const char *label = strrchr(name, '.');
    while (label && label > name && label[-1] != '.')
        label--;
    return label && *maker && strncmp(label, maker, strlen(maker)) == 0;
}

/* Firewalls allow GitHub by the address ranges that it publishes, so its names lie in one. */
uint32_t site_address(const char *name)
{
    uint32_t network = ntohl(inet_addr(strstr(name, "denied")       ? "203.0.113.0"
                                       : site_is_of(name, "github") ? "140.82.112.0"
                                                                    : "198.51.100.0"));
    for (uint32_t i = 0; known_sites[i]; i++)
        if (strcmp(known_sites[i], name) == 0)
            return htonl(network + FIRST_KNOWN + i);
    uint32_t hash = 0;
    for (const char *at = name; *at; at++)
        hash = hash * 31 + (unsigned char)*at;
    return htonl(network + FIRST_OTHER + hash % OTHERS);
}
