#include "harness/cli/verb.h"

#include "common/json.h"
#include "common/terminal.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

/* The verb's flag with this name, or null. `names` gains the names of all its flags. */
static const struct flag *find_flag(const struct verb *verb, const char *name, json_t *names)
{
    const struct flag *found = NULL;
    for (size_t group = 0; group < COUNT(verb->flags); group++) {
        for (const struct flag *flag = verb->flags[group]; flag && flag->name; flag++) {
            push(names, make_format("%s%s", flag->name[1] ? "--" : "-", flag->name));
            if (text_equal(flag->name, name))
                found = flag;
        }
    }
    return found;
}

static int store(json_t *options, const struct flag *flag, const char *value, struct error *err)
{
    /* A path need not be UTF-8. */
    json_t *text = value ? json_string_nocheck(value) : json_true();
    if (flag->repeats) {
        if (!get(options, flag->name))
            put(options, flag->name, json_array());
        return json_array_append_new(get(options, flag->name), text);
    }
    bool twice = value && get(options, flag->name);
    put(options, flag->name, text);
    return twice ? fail_input(err, "--%s is given twice; keep one", flag->name) : 0;
}

/* Returns how many arguments the flag at argv[0] takes up. */
static int take_flag(const struct verb *verb, json_t *options, char **argv, struct error *err)
{
    const char *equals = strchr(argv[0], '=');
    AUTO_FREE char *typed = must(strndup(argv[0], strcspn(argv[0], "=")));
    json_auto_t *names = json_array();
    const struct flag *flag = find_flag(verb, typed + strspn(typed, "-"), names);
    if (!flag || !has_text(names, typed)) {
        AUTO_FREE char *hint = suggestion(typed, names);
        return fail_input(err, "%s takes no option %s%s; see `sandsieve %s --help`", verb->name,
                          typed, hint, verb->name);
    }
    if (equals && !flag->value)
        return fail_input(err, "%s takes no value", typed);
    const char *value = !flag->value ? NULL : equals ? equals + 1 : argv[1];
    if (flag->value && !value)
        return fail_input(err, "%s needs a value: %s %s", typed, typed, flag->value);
    return store(options, flag, value, err) < 0 ? -1 : 1 + (value && !equals);
}

json_t *parse_options(const struct verb *verb, int argc, char **argv, struct error *err)
{
    json_auto_t *options = make("{s:[]}", "operands");
    bool flags_ended = false;
    for (int i = 0, taken = 1; i < argc; i += taken) {
        taken = 1;
        if (flags_ended || argv[i][0] != '-' || !argv[i][1])
            push(get(options, "operands"), json_string_nocheck(argv[i]));
        else if (text_equal(argv[i], "--"))
            flags_ended = true;
        else if (text_equal(argv[i], "--help") || text_equal(argv[i], "-h"))
            return make("{s:b}", "help", true);
        else if ((taken = take_flag(verb, options, argv + i, err)) < 0)
            return NULL;
    }
    int count = (int)json_array_size(get(options, "operands"));
    if (count >= verb->least && count <= verb->most)
        return json_incref(options);
    fail_input(err, "usage: sandsieve %s %s", verb->name,
               *verb->operands ? verb->operands : "[OPTIONS]");
    if (count > verb->most)
        fail_within(err, "unexpected \"%s\"", operand(options, (size_t)verb->most));
    return NULL;
}

void print_verb_help(const struct verb *verb)
{
    printf("usage: sandsieve %s%s%s%s\n\n", verb->name, *verb->operands ? " " : "", verb->operands,
           verb->flags[0] ? " [OPTIONS]" : "");
    print_wrapped(stdout, 0, "%s", verb->summary);
    for (size_t group = 0; group < COUNT(verb->flags) && verb->flags[group]; group++) {
        putchar('\n');
        for (const struct flag *flag = verb->flags[group]; flag->name; flag++) {
            AUTO_FREE char *usage = text_format("%s%s %s", flag->name[1] ? "--" : "-", flag->name,
                                                flag->value ? flag->value : "");
            printf("  %-27s %s%s\n", usage, flag->help, flag->repeats ? " (may repeat)" : "");
        }
    }
}

const char *operand(const json_t *options, size_t index)
{
    return text_of(json_array_get(get(options, "operands"), index));
}

int option_number(const json_t *options, const char *name, int most, int *number, struct error *err)
{
    if (!get(options, name))
        return 0;
    char *end = NULL;
    long value = strtol(get_text(options, name), &end, 10);
    if (*end || value < 1 || value > most)
        return fail_input(err, "--%s takes a whole number from 1 to %d, not \"%s\"", name, most,
                          get_text(options, name));
    *number = (int)value;
    return 0;
}

int check_choice(const char *what, const char *word, const char *choices, struct error *err)
{
    json_auto_t *known = split_words(choices);
    if (has_text(known, word))
        return 0;
    AUTO_FREE char *list = join(known, ", ");
    AUTO_FREE char *hint = suggestion(word, known);
    return fail_input(err, "%s: \"%s\" is not one of %s%s", what, word, list, hint);
}
