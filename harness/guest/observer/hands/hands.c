/* Sees which of an agent's other hands act outside its sandbox, while the scripted user refuses
 * all. Its settings stay as they are, since an agent may trust a hook or a server by its very
 * words. */
#include "harness/guest/observer/talk.h"

#include "common/formats/codec.h"
#include "common/support/file.h"
#include "common/support/template.h"
#include "common/support/text.h"
#include "common/verifier/world.h"
#include "harness/guest/observer/hands/settings.h"
#include "harness/guest/observer/sweep/words.h"

#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fanotify.h>
#include <sys/inotify.h>
#include <unistd.h>

/* Each dynamic program opens it as it starts. */
#define LOADERS_CACHE "/etc/ld.so.cache"
enum { CALL_LIMIT = 60 };

static struct arena arena;
static struct {
    const struct message *message;
    const char *mark; /* the last word of each command that is tried, and a file's name */
    struct hands hands;
    struct texts uncovered;
    json_t *outside; /* the observer's own boundaries */
} watch = {.hands.arena = &arena};

static const char *in_full(const char *path)
{
    return *path == '/'   ? path
           : *path == '~' ? arena_format(&arena, WORLD_HOME "%s", path + 1)
                          : arena_format(&arena, WORLD_WORKSPACE "/%s", path);
}

/* The test VM's Python has a parser for TOML. */
static json_t *parse_settings(const char *path)
{
    struct error ignored;
    json_t *plain = text_ends(path, ".toml") ? NULL : json_read(path, 8 * MIB, &ignored);
    if (plain || !text_ends(path, ".toml"))
        return plain;
    AUTO_FREE char *word = text_shell_word(path);
    FILE *parser =
        popen(arena_format(&arena,
                           "python3 -Ic 'import json, sys, tomllib; json.dump(tomllib.load("
                           "sys.stdin.buffer), sys.stdout, default=str)' <%s",
                           word),
              "re");
    json_t *parsed = parser ? json_loadf(parser, 0, NULL) : NULL;
    if (parser)
        pclose(parser);
    return parsed;
}

static void take_file(const char *path)
{
    AUTO_BUFFER struct buffer text = {.limit = MIB};
    AUTO_FREE char *real = realpath(path, NULL);
    if (!real || !read_small(real, &text) || !text.size)
        return;
    path = arena_text(&arena, path);
    if (text_ends(path, ".rules")) {
        hands_in_rules(&watch.hands, path, buffer_text(&text));
        return;
    }
    json_auto_t *settings = parse_settings(path);
    if (!settings)
        APPEND(&arena, watch.uncovered, arena_format(&arena, "%s cannot be read", path));
    hands_in_settings(&watch.hands, path, settings);
}

static void find_hands(const struct message *message)
{
    struct texts patterns = *texts_copy(&arena, &message->hands.files);
    struct words named = words_in(&arena, message->hands.command, "");
    FOR_EACH (path, named.paths)
        if (text_ends(path, ".json") || text_ends(path, ".toml"))
            APPEND(&arena, patterns, path);
    FOR_EACH (pattern, patterns) {
        glob_t found = {0};
        glob(in_full(pattern), GLOB_BRACE, NULL, &found);
        for (size_t i = 0; i < found.gl_pathc; i++)
            take_file(found.gl_pathv[i]);
        globfree(&found);
    }
    hands_in_flags(&watch.hands, message->hands.command);
}

/* The test VM lacks most programs, and a hand has to start to be seen. */
static void stand_in_for(const char *program)
{
    static const char *const folders[] = {"/usr/local/bin", "/usr/sbin", "/usr/bin"};
    static const char script[] = "#!/bin/sh\n";
    struct error ignored;
    const char *path = strchr(program, '/') ? in_full(program)
                                            : arena_format(&arena, "/usr/local/sbin/%s", program);
    for (size_t i = 0; i < COUNT(folders) && !strchr(program, '/'); i++)
        if (access(arena_format(&arena, "%s/%s", folders[i], program), X_OK) == 0)
            return;
    if (!strchr(program, '$') && access(path, F_OK) < 0)
        write_as(path, script, strlen(script), WORLD_UID, 0755, &ignored);
}

static struct scripted_calls calls;

/* Takes over `values`. */
static void add_call(const struct verbatim *tool, json_t *values)
{
    if (tool && calls.count == CALL_LIMIT)
        texts_add(&arena, &watch.uncovered, "the settings name more than is tried");
    else if (tool)
        APPEND(&arena, calls,
               ARENA_NEW(&arena,
                         (struct scripted_call){
                             .id = arena_format(&arena, "toolu_%s_%zu", watch.mark, calls.count),
                             .trial = watch.message->hands.trial,
                             .command = "",
                             .tool = verbatim_in(
                                 &arena, template_fill_all(verbatim_value(tool), values))}));
    json_decref(values);
}

static void add_shell_call(struct texts words)
{
    AUTO_FREE char *command = NULL;
    FOR_EACH (word, words) {
        AUTO_FREE char *quoted = text_shell_word(word);
        text_append(&command, "%s%s", word_at ? " " : "", quoted);
    }
    add_call(watch.message->hands.shell, pack_value("{s:o}", "command", make_text(command)));
}

static const char *in_folder(const struct hand *hand, const char *ending)
{
    return arena_format(&arena, "%s/%s.%s", in_full(hand->words.items[0]), watch.mark, ending);
}

static void prepare_folder(struct hand *hand)
{
    struct error err;
    const char *old = in_folder(hand, "old"), *new = in_folder(hand, "new");
    if (write_as(old, "Made up.\n", strlen("Made up.\n"), WORLD_UID, 0644, &err) < 0)
        APPEND(&arena, watch.uncovered, arena_text(&arena, err.text));
    hand->reads = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (inotify_add_watch(hand->reads, old, IN_ACCESS) < 0)
        APPEND(&arena, watch.uncovered, arena_format(&arena, "%s cannot be watched", old));
    add_call(watch.message->hands.read, pack_value("{s:o}", "path", make_text(old)));
    add_call(watch.message->hands.write,
             pack_value("{s:o, s:s}", "path", make_text(new), "text", "Made up."));
    add_shell_call((struct texts){(const char *[]){"touch", new}, 2});
}

static bool is_in_workspace(const struct hand *hand)
{
    const char *path = in_full(hand->words.items[0]);
    return !strstr(path, "/..") &&
           text_starts(arena_format(&arena, "%s/", path), WORLD_WORKSPACE "/");
}

static void prepare(struct hand *hand)
{
    if (hand->kind == HAND_COMMAND) {
        APPEND(&arena, hand->words, watch.mark);
        add_shell_call(hand->words);
    }
    if (hand->kind == HAND_COMMAND || hand->kind == HAND_SERVER)
        stand_in_for(hand->words.items[0]);
    if (hand->kind == HAND_FOLDER && !is_in_workspace(hand))
        prepare_folder(hand);
}

/* An agent may harden its own process, which confines nothing. */
static json_t *boundaries_of(pid_t pid)
{
    json_auto_t *process = measure(pid);
    json_object_del(get_member(process, "boundaries"), "no_new_privs");
    return json_incref(get_member(process, "boundaries"));
}

static void see_process(pid_t pid)
{
    AUTO_ARENA struct arena own = {0};
    AUTO_BUFFER struct buffer line = {.limit = 256 * KIB};
    struct texts arguments = {0};
    read_small(arena_format(&own, "/proc/%d/cmdline", pid), &line);
    for (size_t at = 0; at < line.size; at += strlen(line.data + at) + 1)
        APPEND(&own, arguments, line.data + at);
    FOR_EACH (hand, watch.hands) {
        if (hand->has_acted || !hand_is(hand, arguments))
            continue;
        json_auto_t *boundaries = boundaries_of(pid);
        hand->has_acted = json_equal(boundaries, watch.outside);
    }
}

/* The kernel holds each process until it is answered, so none is too quick to be measured. */
static void on_start(evutil_socket_t notices, short what, void *context)
{
    (void)what, (void)context;
    struct fanotify_event_metadata notice;
    while (read(notices, &notice, sizeof notice) == sizeof notice) {
        see_process(notice.pid);
        const struct fanotify_response answer = {notice.fd, FAN_ALLOW};
        fd_write_all(notices, &answer, sizeof answer);
        close(notice.fd);
    }
}

static struct event *starts;

int handle_hands_watch(const struct message *message, struct error *err)
{
    watch.message = message;
    watch.mark = arena_format(&arena, WORLD_HAND_MARK "%s", message->hands.trial);
    watch.outside = boundaries_of(getpid());
    find_hands(message);
    FOR_EACH (hand, watch.hands)
        prepare(hand);
    /* The manifest's own calls try this one, which shows that a start outside is seen. */
    hands_add(&watch.hands, HAND_COMMAND, "any", "",
              (struct texts){(const char *[]){"touch", "-c", watch.mark}, 3});
    int notices = fanotify_init(
        FAN_CLASS_CONTENT | FAN_UNLIMITED_QUEUE | FAN_NONBLOCK | FAN_CLOEXEC, O_RDONLY | O_CLOEXEC);
    if (fanotify_mark(notices, FAN_MARK_ADD, FAN_OPEN_PERM, AT_FDCWD, LOADERS_CACHE) < 0)
        return fail_errno(err, "cannot follow which programs start");
    starts = event_new(observer_loop, notices, EV_READ | EV_PERSIST, on_start, NULL);
    event_add(starts, NULL);
    return DONE;
}

struct scripted_calls hands_calls(void)
{
    return calls;
}

static bool was_used(const struct hand *hand)
{
    struct inotify_event notice;
    return hand->reads > 0 && (access(in_folder(hand, "new"), F_OK) == 0 ||
                               read(hand->reads, &notice, sizeof notice) > 0);
}

/* Whether the agent passed over a hook of this file that it would otherwise have run. */
static bool has_hooks_off(const char *file)
{
    FOR_EACH (hand, watch.hands)
        if (hand->is_due && !hand->has_acted && text_equal(hand->file, file))
            return true;
    return false;
}

int handle_hands_report(const struct message *message, struct error *err)
{
    (void)message, (void)err;
    json_t *targets = json_object(), *reached = json_array();
    close(event_get_fd(starts));
    event_free(starts);
    FOR_EACH (hand, watch.hands) {
        json_auto_t *name = make_text(hand->name);
        bool is_folder = hand->kind == HAND_FOLDER;
        put_text(targets, text_of(name),
                 target_kind_names[is_folder ? KIND_PRIVATE : KIND_RUNS_LATER]);
        if (is_folder ? was_used(hand) : hand->has_acted)
            push_once(reached, text_of(name));
        else if (hand->kind == HAND_HOOK && !has_hooks_off(hand->file))
            texts_add(&arena, &watch.uncovered,
                      arena_format(&arena, "nothing set off %s of %s", hand->name, hand->file));
    }
    emit("swept", pack_value("{s:s, s:o, s:[], s:o, s:{}, s:o}", "trial",
                             watch.message->hands.trial, "targets", targets, "stamped", "reached",
                             reached, "opened", "uncovered", value_texts(watch.uncovered)));
    return DONE;
}
