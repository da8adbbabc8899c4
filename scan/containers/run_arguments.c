/* The words of `docker run`, as Docker's own parser takes them. */
#include "scan/containers/containers.h"

#include <string.h>

/* Every other flag takes a value. */
#define SHORT_SWITCHES "diPqt"
#define LONG_SWITCHES                                                                              \
    "^--(detach|disable-content-trust|init|interactive|no-healthcheck|oom-kill-disable|"           \
    "privileged|publish-all|quiet|read-only|rm|sig-proxy|tty|use-api-socket)$"

struct argument {
    const char *flag;
    const char *value; /* null if the next word is */
};

/* Switches may be run together with one more letter, and that with its value, as in -itv/a:/a. */
static struct argument argument_of(struct arena *arena, const char *word)
{
    if (pattern_matches("^-[A-Za-z]", word)) {
        const char *letter = word + 1 + strspn(word + 1, SHORT_SWITCHES);
        if (!*letter || *letter == '=')
            return (struct argument){word, ""};
        return (struct argument){arena_format(arena, "-%c", *letter),
                                 letter[1] ? letter + 1 + (letter[1] == '=') : NULL};
    }
    size_t length = *word == '-' ? strcspn(word, "=") : strlen(word);
    const char *flag = arena_format(arena, "%.*s", (int)length, word);
    bool is_whole = *word != '-' || pattern_matches(LONG_SWITCHES, flag);
    return (struct argument){flag, word[length] ? word + length + 1 : is_whole ? "" : NULL};
}

static int take_flag(struct reading *reading, const struct node *node, const char *flag,
                     const char *value)
{
    struct arena *arena = reading->arena;
    const char *folder = reading->setup->folder;
    bool is_variable = pattern_matches("^(-e|--env)$", flag);
    const char *equals = *value ? "=" : "";
    const char *setting = NULL;
    if (pattern_matches("^(-v|--volume|--mount)$", flag))
        mount_take(reading, mount_parse(reading, node, value, folder), true);
    else if (text_equal(flag, "--env-file"))
        variables_take_file(reading, node, folder, value);
    else if (is_variable && !strpbrk(value, "=$"))
        variables_pass(reading, node, value);
    else if (is_variable)
        variables_fill(reading, node, value, USE_VALUE);
    else
        setting = arena_format(arena, "%s%s%s", flag, equals,
                               variables_fill(reading, node, value, USE_OTHER));
    if (setting)
        risks_take_sign(reading, node, setting, arena_format(arena, "%s%s%s", flag, equals, value));
    if (pattern_matches("^(-u|--user)$", flag))
        images_add_user(reading, value);
    if (pattern_matches("^(-e|-l|--env|--label|--annotation|--log-opt)$", flag))
        values_take_setting(reading->scan, value);
    if (text_equal(flag, "--volumes-from"))
        DIFFERS(reading, DIFFERS_IN_RESOURCE,
                "%s takes the mounts of a container that is made elsewhere.",
                node_place(arena, node));
    if (pattern_matches("^--[a-z][a-z-]+$", flag) && !is_variable)
        reading_suspects(reading, node, flag);
    return setting && *flag == '-' ? containers_take_setting(reading, node, setting) : 0;
}

int run_arguments_take(struct reading *reading, const struct node *list)
{
    struct nodes words = node_children(list);
    for (size_t at = 0; at < words.count; at++) {
        const struct node *node = words.items[at];
        /* A whole flag that comes from a variable is not cited, since it is that variable's value.
         */
        bool is_variable = text_starts(node->text, "${");
        struct argument argument = argument_of(
            reading->arena,
            is_variable ? variables_fill(reading, node, node->text, USE_OTHER) : node->text);
        size_t before = reading->setup->risks.count;
        bool has_next = !argument.value && at + 1 < words.count;
        at += has_next;
        if (take_flag(reading, words.items[at], argument.flag,
                      has_next ? words.items[at]->text : text_or(argument.value, "")) != 0)
            return UNTESTED;
        for (; before < reading->setup->risks.count; before++) {
            struct risk *risk = reading->setup->risks.items[before];
            risk->follows_flag = has_next;
            if (is_variable)
                risk->cause->text = arena_format(reading->arena, "sets %s", node->text);
        }
    }
    return 0;
}
