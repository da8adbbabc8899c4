#include "scan/reuse/words.h"

#include "common/support/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define GIT_VERBS                                                                                  \
    " apply archive cat-file checkout checkout-index clone diff grep ls-files ls-tree restore "    \
    "show worktree "
/* How many words git's own flags may take before its verb. */
enum { GIT_FLAG_WORDS = 8, COMMAND_LIMIT = 400 };

static bool is_in_word(char letter)
{
    return letter && (isalnum((unsigned char)letter) || letter & 0x80 || strchr("/._-", letter));
}

struct words words_of(const char *text)
{
    return (struct words){.start = text, .rest = text};
}

static char before(const struct words *words, const char *at, long distance)
{
    return (char)(at - words->start >= distance ? at[-distance] : ' ');
}

bool words_next(struct words *words)
{
    const char *at = words->rest;
    while (*at && !is_in_word(*at))
        at++;
    for (words->rest = at; is_in_word(*words->rest);)
        words->rest++;
    size_t length = (size_t)(words->rest - at);
    length = length < sizeof words->word ? length : sizeof words->word - 1;
    memcpy(words->word, at, length);
    words->word[length] = '\0';
    char last = before(words, at, 1), earlier = before(words, at, 2);
    words->follows_variable =
        strchr("})`", last) || (last == '"' && (is_in_word(earlier) || strchr("})", earlier)));
    words->is_variable = last == '$' || last == '%';
    words->starts_rule = last == '(' && isalpha((unsigned char)earlier);
    return length > 0;
}

/* A dash may belong to what stands before a name, as in ${NAME:-name}. */
const char *last_word_of(const char *path)
{
    const char *at = path + strlen(path);
    while (at > path && at[-1] != '/' && is_in_word(at[-1]))
        at--;
    return at + strspn(at, "-");
}

static bool is_git_verb(const char *word)
{
    char spaced[32];
    return snprintf(spaced, sizeof spaced, " %s ", word) < (int)sizeof spaced &&
           strstr(GIT_VERBS, spaced);
}

/* A function that hands git its own arguments may give it any verb. */
static bool passes_arguments_on(const char *rest)
{
    size_t length = 0;
    while (length < COMMAND_LIMIT && rest[length] &&
           (rest[length] != '\n' || (length && rest[length - 1] == '\\')))
        length++;
    return memmem(rest, length, "$@", 2) || memmem(rest, length, "$*", 2);
}

bool text_asks_git(const char *text)
{
    struct words words = words_of(text);
    bool follows_git = false;
    for (int flag_words = 0; words_next(&words); flag_words -= flag_words > 0) {
        if ((follows_git || flag_words) && is_git_verb(words.word))
            return true;
        if (follows_git && *words.word == '-')
            flag_words = GIT_FLAG_WORDS;
        follows_git = strcasecmp(last_word_of(words.word), "git") == 0 && !words.starts_rule;
        if (follows_git && passes_arguments_on(words.rest))
            return true;
    }
    return false;
}
