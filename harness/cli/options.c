#include "harness/cli/verb.h"

#include "common/support/json.h"
#include "common/support/terminal.h"
#include "common/support/text.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

/* What getopt_long returns. A long flag's code is FIRST_LONG_CODE plus its position. */
enum { OPERAND_CODE = 1, HELP_CODE = 'h', NO_VALUE_CODE = ':', FIRST_LONG_CODE = 256 };

/* One of the verb's flags, and the values that it has been given. */
struct slot {
    const struct flag *flag;
    const char *spelling;
    int code;
    bool is_given;
    struct texts values;
};

struct parser {
    struct arena *arena;
    const struct verb *verb;
    ARRAY(struct slot *) slots;
    const char *letters;
    struct option *long_options;
};

static const char *dashes(const struct flag *flag)
{
    return flag->name[1] ? "--" : "-";
}

static struct parser parser_for(struct arena *arena, const struct verb *verb)
{
    /* The dash has operands returned in their place, whatever POSIXLY_CORRECT says. The colon keeps
     * getopt_long's own messages back. */
    struct parser parser = {.arena = arena, .verb = verb, .letters = "-:h"};
    for (size_t group = 0; group < COUNT(verb->flags); group++) {
        for (const struct flag *flag = verb->flags[group]; flag && flag->name; flag++) {
            struct slot slot = {.flag = flag,
                                .spelling = arena_format(arena, "%s%s", dashes(flag), flag->name),
                                .code = flag->name[1] ? FIRST_LONG_CODE + (int)parser.slots.count
                                                      : flag->name[0]};
            APPEND(arena, parser.slots, ARENA_NEW(arena, slot));
        }
    }
    struct option *next = arena_alloc(arena, (parser.slots.count + 2) * sizeof *next);
    parser.long_options = next;
    *next++ = (struct option){"help", no_argument, NULL, HELP_CODE};
    FOR_EACH (slot, parser.slots) {
        bool has_value = slot->flag->kind != FLAG_SWITCH;
        if (slot->code >= FIRST_LONG_CODE)
            *next++ = (struct option){slot->flag->name, has_value ? required_argument : no_argument,
                                      NULL, slot->code};
        else
            parser.letters =
                arena_format(arena, "%s%c%s", parser.letters, slot->code, has_value ? ":" : "");
    }
    return parser;
}

static int fail_unknown(const struct parser *parser, const char *typed, struct error *err)
{
    struct texts spellings = {0};
    FOR_EACH (slot, parser->slots)
        APPEND(parser->arena, spellings, slot->spelling);
    AUTO_FREE char *hint = suggestion_among(typed, spellings);
    return fail_input(err, "%s takes no option %s%s; see `sandsieve %s --help`", parser->verb->name,
                      typed, hint, parser->verb->name);
}

/* `code` is what getopt_long made of the argument `word`. It also accepts abbreviations and -oFILE,
 * so the spelling is checked here. */
static int take_flag(const struct parser *parser, int code, const char *word, struct error *err)
{
    AUTO_FREE char *typed = must(strndup(word, strcspn(word, "=")));
    struct slot *slot = FIND(parser->slots, spelling, typed);
    if (!slot)
        return fail_unknown(parser, typed, err);
    const struct flag *flag = slot->flag;
    const char *equals = strchr(word, '=');
    if (flag->kind == FLAG_SWITCH && equals)
        return fail_input(err, "%s takes no value", typed);
    if (code == NO_VALUE_CODE)
        return fail_input(err, "%s needs a value: %s %s", typed, typed, flag->value);
    if (slot->values.count && flag->kind != FLAG_LIST)
        return fail_input(err, "--%s is given twice; keep one", flag->name);
    slot->is_given = true;
    /* In -o=FILE, getopt_long takes the sign for a part of the value. */
    if (flag->kind != FLAG_SWITCH)
        APPEND(parser->arena, slot->values, equals ? equals + 1 : optarg);
    return 0;
}

int fail_number(const char *name, long long most, const char *value, struct error *err)
{
    return fail_input(err, "--%s takes a whole number from 1 to %lld, not \"%s\"", name, most,
                      value);
}

static int parse_number(const struct flag *flag, const char *value, long long *number,
                        struct error *err)
{
    char *end = NULL;
    *number = strtoll(value, &end, 10);
    return *end || *number < 1 || *number > flag->most
               ? fail_number(flag->name, flag->most, value, err)
               : 0;
}

static int parse_shard(const struct flag *flag, const char *value, struct shard_request *shard,
                       struct error *err)
{
    char *end = NULL;
    shard->index = strtoll(value, &end, 10);
    shard->count = *end == '/' ? strtoll(end + 1, &end, 10) : 0;
    if (!*end && shard->index >= 1 && shard->index <= shard->count && shard->count <= SHARD_LIMIT)
        return 0;
    return fail_input(err, "--%s takes K/N, with K from 1 to N and N up to %d, not \"%s\"",
                      flag->name, SHARD_LIMIT, value);
}

static int store(struct request *request, const struct slot *slot, struct error *err)
{
    void *member = (char *)request + slot->flag->offset;
    switch (slot->flag->kind) {
    case FLAG_SWITCH:
        *(bool *)member = true;
        break;
    case FLAG_TEXT:
        *(const char **)member = slot->values.items[0];
        break;
    case FLAG_LIST:
        *(struct texts *)member = slot->values;
        break;
    case FLAG_NUMBER:
        return parse_number(slot->flag, slot->values.items[0], member, err);
    case FLAG_SHARD:
        return parse_shard(slot->flag, slot->values.items[0], member, err);
    }
    return 0;
}

static int check_operands(const struct verb *verb, struct texts operands, struct error *err)
{
    if (operands.count >= verb->least && operands.count <= verb->most)
        return 0;
    fail_input(err, "usage: sandsieve %s %s", verb->name, text_or(verb->operands, "[OPTIONS]"));
    if (operands.count > verb->most)
        fail_within(err, "unexpected \"%s\"", operands.items[verb->most]);
    return -1;
}

const struct request *parse_options(struct arena *arena, const struct verb *verb, int argc,
                                    char **argv, struct error *err)
{
    struct parser parser = parser_for(arena, verb);
    struct request *request = arena_alloc(arena, sizeof *request);
    optind = 0; /* starts afresh */
    for (int at = 1, code;
         (code = getopt_long(argc, argv, parser.letters, parser.long_options, NULL)) != -1;
         at = optind) {
        if (code == OPERAND_CODE)
            APPEND(arena, request->operands, optarg);
        else if (text_equal(argv[at], "--help") || text_equal(argv[at], "-h"))
            return ARENA_NEW(arena, (struct request){.help = true});
        else if (take_flag(&parser, code, argv[at], err) < 0)
            return NULL;
    }
    for (int at = optind; at < argc; at++)
        APPEND(arena, request->operands, argv[at]);
    if (check_operands(verb, request->operands, err) < 0)
        return NULL;
    /* Values are read last, so that a wrong one does not stand in the way of --help. */
    FOR_EACH (slot, parser.slots)
        if (slot->is_given && store(request, slot, err) < 0)
            return NULL;
    return request;
}

void print_verb_help(const struct verb *verb)
{
    printf("usage: sandsieve %s%s%s%s\n\n", verb->name, *verb->operands ? " " : "", verb->operands,
           verb->flags[0] ? " [OPTIONS]" : "");
    print_wrapped(stdout, 0, "%s", verb->summary);
    for (size_t group = 0; group < COUNT(verb->flags) && verb->flags[group]; group++) {
        putchar('\n');
        for (const struct flag *flag = verb->flags[group]; flag->name; flag++) {
            AUTO_FREE char *usage =
                text_format("%s%s %s", dashes(flag), flag->name, text_or(flag->value, ""));
            printf("  %-27s %s%s\n", usage, flag->help,
                   flag->kind == FLAG_LIST ? " (may repeat)" : "");
        }
    }
}

int check_choice(const char *what, const char *word, const char *choices, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct texts known = texts_split(&arena, choices, " ");
    if (texts_have(known, word))
        return 0;
    AUTO_FREE char *hint = suggestion_among(word, known);
    return fail_input(err, "%s: \"%s\" is not one of %s%s", what, word,
                      texts_join(&arena, known, ", "), hint);
}
