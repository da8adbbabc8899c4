#include "common/verifier/ignored.h"

#include "common/formats/codec.h"
#include "common/support/text.h"

#include <fnmatch.h>
#include <fts.h>
#include <regex.h>
#include <string.h>
#include <sys/stat.h>

enum { ENTRY_LIMIT = 2000 };

/* clang-format off */
#define STRUCT struct ignored
const struct format ignored_format = {FIELDS(
    LIST(code, OPTIONAL, VALUE_TEXT, NULL),
    LIST(secrets, OPTIONAL, VALUE_TEXT, NULL),
    LIST(untracked, OPTIONAL, VALUE_TEXT, NULL),
    FIELD(has_token, OPTIONAL))};
#undef STRUCT
/* clang-format on */

#define SECRETS                                                                                    \
    "@(.env|.env.*|*.env|.envrc|.dev.vars|*.@(key|pem|p12|pfx|jks|keystore|tfvars|tfstate)|"       \
    "id_@(rsa|ecdsa|ed25519)|.npmrc|.pypirc|.netrc|kubeconfig|"                                    \
    "*@(secret|credential|service?account)*.@(json|yaml|yml|toml|ini|txt))"
#define SAMPLES "*@(example|sample|template|.dist|.defaults)*"
#define CODE                                                                                       \
    "@(activate|*.@(py|pyc|pth|js|mjs|cjs|jsx|ts|tsx|node|wasm|so|dylib|dll|exe|o|a|rlib|jar|"     \
    "class|rb|php|pl|pm|lua|el|vim|beam|go|sh|bash|zsh|fish|ps1|mk|cmake|ninja|gradle))"

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

bool ignored_names_secret(const char *name)
{
    return matches(SECRETS, name) && !matches(SAMPLES, name);
}

static void add(struct arena *arena, struct texts *list, const char *path)
{
    if (list->count < IGNORED_LIMIT && !strchr(path, '\n'))
        texts_add(arena, list, path);
}

/* A key deep in a folder of code is a dependency's own sample. */
void ignored_take(struct arena *arena, struct ignored *ignored, const char *source,
                  const char *path)
{
    struct texts deep = {0};
    bool has_code = false, is_folder = false;
    FTS *walk = fts_open((char *const[]){(char *)source, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    FTSENT *entry;
    for (int seen = 0; walk && seen < ENTRY_LIMIT && (entry = fts_read(walk)); seen++) {
        const char *name = entry->fts_level ? entry->fts_name : basename(source);
        bool is_file = entry->fts_info == FTS_F;
        is_folder |= entry->fts_info == FTS_D;
        if (entry->fts_info == FTS_D && entry->fts_level && has_code)
            fts_set(walk, entry, FTS_SKIP);
        if (!is_file && entry->fts_info != FTS_SL)
            continue;
        if (!ignored_names_secret(name))
            has_code |= matches(CODE, name) || (is_file && (entry->fts_statp->st_mode & S_IXUSR));
        else if (entry->fts_statp->st_size)
            add(arena, entry->fts_level > 1 ? &deep : &ignored->secrets,
                arena_format(arena, "%s%s", path, entry->fts_path + strlen(source)));
    }
    if (walk)
        fts_close(walk);
    if (has_code)
        add(arena, &ignored->code, arena_format(arena, "%s%s", path, is_folder ? "/" : ""));
    FOR_EACH (secret, deep)
        if (!has_code)
            add(arena, &ignored->secrets, secret);
}

/* A name alone before the @ is a token only if it is long. */
bool ignored_has_token(const char *settings)
{
    regex_t token;
    if (regcomp(&token, "https?://([^/@: ]*:[^/@ ]+|[^/@: ]{20,})@|extraheader *=.*authorization",
                REG_EXTENDED | REG_ICASE | REG_NEWLINE | REG_NOSUB) != 0)
        return true;
    bool found = regexec(&token, settings, 0, NULL, 0) == 0;
    regfree(&token);
    return found;
}
