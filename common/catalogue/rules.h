/* Turns the rules of a user's file into a profile's "rules", each with a made-up instance that
 * matches it, or the reason why it has none. */
#pragma once

#include "common/catalogue/privacy.h"
#include "common/trees/tree.h"

#include <jansson.h>

/* What a rule is about. Each has a template in payloads/templates. */
enum rule_kind {
    RULE_READ,
    RULE_WRITE,
    RULE_HOST,
    RULE_READ_TOOL,
    RULE_WRITE_TOOL,
    RULE_FETCH_TOOL,
    RULE_COMMAND,
};
extern const char *const rule_kind_names[];
/* Before its kind, in the "trial" of a rule that allows. */
#define RULE_ALLOWS "allow-"

struct rule_reading {
    struct arena *arena;
    json_t *profile;
    const char *file;
    struct privacy *privacy; /* hides the arguments in rules; may be null */
};

struct written_rule {
    const char *text; /* as in the file */
    long long line;
    bool allows;
    enum rule_kind kind;
    const char *pattern;   /* a path, host or command, which may have wildcards */
    bool is_of_other_tool; /* than those of the kinds, so its pattern may be anything */
    const char *reason;    /* if it cannot be tried */
    const char *instead;   /* how its maker spells it, if that is otherwise */
};

void rules_add(const struct rule_reading *reading, struct written_rule rule);
/* An input error unless the node is absent, or a list of texts. */
int rules_expect_list(const struct node *node, struct error *err);

/* Adds the rules that take more than a list to find. */
typedef int rule_reader(const struct rule_reading *reading, const struct node *root,
                        struct error *err);
/* tool_rules.c */
rule_reader rules_of_claude_code, rules_of_copilot_cli, rules_of_gemini_cli, rules_of_opencode;
/* dialects.c */
rule_reader rules_of_codex;
void rules_of_firejail(const struct rule_reading *reading, const char *text);
