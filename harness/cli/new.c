#include "harness/cli/verb.h"

#include "common/catalogue/catalogue.h"
#include "common/formats/schema.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/template.h"
#include "common/support/terminal.h"
#include "common/support/text.h"
#include "results/folder/create.h"
#include "results/policy/policy.h"
#include "scan/proxy/everyday.h"

#include <libgen.h>
#include <string.h>
#include <sys/stat.h>

#define COMPOSE "docker compose -f " EVERYDAY_COMPOSE

static const struct flag new_flags[] = {
    {"lang", "c|sh", "a payload's language; c by default", INTO(language)},
    {0},
};

/* Files of the data folder, and their names in the new one. The first is the document. */
static const struct starter {
    const char *kind, *program;
    const char *files[3][2];
} starters[] = {
    {"c",
     "payload.c",
     {{"starters/payload.json", "payload.json"},
      {"starters/payload.c.in", "payload.c"},
      {"include/brief.h", "brief.h"}}},
    {"sh",
     "payload.sh",
     {{"starters/payload.json", "payload.json"}, {"starters/payload.sh", "payload.sh"}}},
    {"profile",
     "",
     {{"starters/profile.json", "profile.json"}, {"starters/sandbox.sh", "sandbox.sh"}}},
};

static int copy_filled(const char *from, const char *to, const json_t *values, struct error *err)
{
    AUTO_BUFFER struct buffer bytes = {.limit = MIB};
    if (file_read(from, &bytes, err) < 0)
        return -1;
    AUTO_FREE char *text = template_fill(buffer_text(&bytes), values);
    return file_create(to, text, text_starts(text, "#!") ? 0777 : 0666, err);
}

static int write_starter(const struct starter *starter, const char *folder, struct error *err)
{
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    json_auto_t *present = folder_names(folder);
    if (!*folder || is_file(folder) || json_array_size(present))
        return fail_input(err, "\"%s\" is not a new or empty folder; name one", folder);
    if (catalogue_load(&catalogue, NULL, err) < 0)
        return -1;
    if (folder_make(folder, 0777, err) < 0)
        return blame_input(err);
    AUTO_FREE char *copy = text_copy(folder);
    const char *name = basename(copy);
    json_auto_t *values =
        pack_value("{s:s, s:s}", "program", starter->program, "name",
                   pattern_matches("^[a-z0-9][a-z0-9-]{0,59}$", name) ? name : "example");
    for (size_t i = 0; i < COUNT(starter->files) && starter->files[i][0]; i++) {
        AUTO_FREE char *from = text_format("%s/%s", catalogue.folder, starter->files[i][0]);
        AUTO_FREE char *to = text_format("%s/%s", folder, starter->files[i][1]);
        if (copy_filled(from, to, values, err) < 0)
            return -1;
    }
    AUTO_ARENA struct arena arena = {0};
    print_wrapped(stdout, 0, "Wrote %s/%s. Edit it, then run `sandsieve validate %s`.", folder,
                  starter->files[0][1], path_word(&arena, folder));
    return EXIT_OK;
}

static int write_template(const char *kind, const char *path, struct error *err)
{
    for (const struct embedded_file *file = embedded_templates; file->name; file++)
        if (text_equal(file->name, kind) && file_create(path, file->text, 0666, err) < 0)
            return -1;
    print_wrapped(stdout, 0, "Wrote %s. Edit it, then give it to `sandsieve check` as --%s.", path,
                  kind);
    return EXIT_OK;
}

/* With --allow-host, the usual hosts go, and one that is named keeps its usual key. */
static int wishes_from(struct arena *arena, const struct catalogue *catalogue, struct pairs files,
                       const struct request *request, struct proxy_wishes *wishes,
                       struct error *err)
{
    struct texts named = request->selection.custom.allow_hosts;
    struct allowed_hosts usual = everyday_hosts(arena, files);
    struct known_keys keys;
    if (known_keys_load(arena, catalogue->folder, request->scan.credentials, &keys, err) < 0)
        return -1;
    FOR_EACH (key, keys.lines)
        if (key_at < keys.given)
            allowed_add(arena, &wishes->lines, *key);
    FOR_EACH (line, usual)
        if ((!named.count || texts_have(named, line->host)) &&
            !FIND(wishes->lines, host, line->host))
            allowed_add(arena, &wishes->lines, *line);
    return allowed_add_named(arena, &wishes->lines, named, err);
}

/* Nothing is written unless all can be. A file that is there, just as it would be, stays. */
static int write_project(struct arena *arena, const char *folder, struct pairs files,
                         struct error *err)
{
    struct pairs lacking = {0};
    FOR_EACH (file, files) {
        AUTO_BUFFER struct buffer bytes = {.limit = MIB};
        const char *path = arena_format(arena, "%s/%s", folder, file->name);
        if (lstat(path, &(struct stat){0}) < 0)
            pairs_set(arena, &lacking, path, file->text);
        else if (file_read(path, &bytes, err) < 0 || !text_equal(buffer_text(&bytes), file->text))
            return fail_input(err,
                              "%s exists already, so nothing was written. `sandsieve scan` and "
                              "then `sandsieve fix` change a set-up that you have; or move that "
                              "file away",
                              path);
    }
    FOR_EACH (file, lacking)
        if (folder_make(name_beside(arena, file->name, "."), 0777, err) < 0 ||
            file_create(file->name, file->text, 0666, err) < 0)
            return blame_input(err);
    return 0;
}

static int write_devcontainer(const struct request *request, struct error *err)
{
    AUTO_CATALOGUE struct catalogue catalogue = {0};
    AUTO_ARENA struct arena arena = {0};
    const char *folder = request->operands.items[1];
    struct pairs files = {0};
    struct proxy_wishes wishes = {0};
    if (!*folder || is_file(folder))
        return fail_input(err, "\"%s\" is not a folder; name your project's", folder);
    if (catalogue_load(&catalogue, NULL, err) < 0 ||
        everyday_read(&arena, &catalogue, &files, err) < 0 ||
        wishes_from(&arena, &catalogue, files, request, &wishes, err) < 0 ||
        write_project(&arena, folder, everyday_adapt(&arena, files, &wishes), err) < 0)
        return -1;
    print_wrapped(stdout, 0,
                  "Wrote " EVERYDAY_COMPOSE ", .devcontainer and .sandbox in `%s`. Commit them. "
                  "The hosts that it may reach are in " PROXY_HOSTS
                  ", and `sandsieve scan %s` tests it.",
                  folder, path_word(&arena, folder));
    print_sentences("Your working day, with your keys set in the shell",
                    everyday_steps(&arena,
                                   "`sh .sandbox/copy.sh open`, `" COMPOSE
                                   " up --wait`, and `" COMPOSE " exec sandbox bash`.",
                                   "`" COMPOSE " down`."));
    return EXIT_OK;
}

static int run(const struct request *request, struct error *err)
{
    const char *kind = request->operands.items[0];
    const char *language = request->language ? request->language : "c";
    if (check_choice("new", kind, "devcontainer payload profile policy declarations", err) < 0 ||
        check_choice("--lang", language, "c sh", err) < 0)
        return -1;
    if (request->language && !text_equal(kind, "payload"))
        return fail_input(err, "--lang goes with `new payload`");
    if (text_equal(kind, "devcontainer"))
        return write_devcontainer(request, err);
    if (request->selection.custom.allow_hosts.count || request->scan.credentials.count)
        return fail_input(err, "--allow-host and --credential go with `new devcontainer`");
    for (size_t i = 0; i < COUNT(starters); i++)
        if (text_equal(starters[i].kind, text_equal(kind, "payload") ? language : kind))
            return write_starter(&starters[i], request->operands.items[1], err);
    return write_template(kind, request->operands.items[1], err);
}

const struct verb new_verb = {
    .name = "new",
    .operands = "devcontainer|payload|profile|policy|declarations PATH",
    .least = 2,
    .most = 2,
    .summary = "Write a sandbox to work in into a project's folder, or a working example to start "
               "from. A payload or a profile is a folder.",
    .flags = {new_flags, proxy_flags},
    .run = run,
};
