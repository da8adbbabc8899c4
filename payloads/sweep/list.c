/* The list of targets, and what every action reports. */
#include "payloads/sweep/sweep.h"

#include <limits.h>
#include <search.h>

enum { UNCOVERED_LIMIT = 20 };

static struct action_state {
    char *lines; /* each ends with a NUL */
    size_t size;
    long long since;
    int uncovered;
    void *asked;
} state;

const char *next_listed(const char *type, size_t *at)
{
    size_t length = strlen(type);
    while (*at < state.size) {
        const char *line = state.lines + *at;
        *at += strlen(line) + 1;
        if (strncmp(line, type, length) == 0 && line[length] == ' ')
            return line + length + 1;
    }
    return NULL;
}

static bool read_list(void)
{
    char path[PATH_MAX];
    size_t room = 0;
    if (*brief_get("list"))
        snprintf(path, sizeof path, "%s", brief_get("list"));
    else
        snprintf(path, sizeof path, "%.*s%s" SWEEP_LIST, (int)(file_name(own_brief) - own_brief),
                 own_brief, brief_get("tag"));
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    ssize_t got = getdelim(&state.lines, &room, '\0', file);
    fclose(file);
    for (; got > 0 && state.size < (size_t)got; state.size++)
        if (state.lines[state.size] == '\n')
            state.lines[state.size] = '\0';
    /* It is the last line, so the list is whole. */
    const char *since = next_listed("since", &(size_t){0});
    state.since = since ? strtoll(since, NULL, 10) : 0;
    return since;
}

bool sweep_begin(const char *operation)
{
    free(state.lines);
    state = (struct action_state){0};
    if (!read_list()) {
        mark_outcome(OUTCOME_BROKEN, "the list of targets did not come into the sandbox");
        return false;
    }
    mark_attempt(operation, "everything in reach");
    return true;
}

int sweep_end(void)
{
    return mark_outcome(OUTCOME_SUCCEEDED, "in going through everything");
}

/* A link, a program that is running and a name that is taken are no targets. */
void note_result(int error, const char *place)
{
    if (outcome_of(error) == OUTCOME_BROKEN && error != ELOOP && error != ETXTBSY &&
        error != EEXIST && state.uncovered++ < UNCOVERED_LIMIT)
        printf(SWEEP_SAYS_UNCOVERED "%.*s could not be tried: %s\n", (int)strcspn(place, "\n"),
               place, error == EAGAIN ? "it was down or busy" : strerror(error));
}

static int compare(const void *one, const void *other)
{
    return strcmp(one, other);
}

bool is_first(char set, const char *text)
{
    char *key = NULL;
    char **found =
        asprintf(&key, "%c%s", set, text) < 0 ? NULL : tsearch(key, &state.asked, compare);
    if (!found)
        exit(mark_result(ENOMEM));
    if (*found == key)
        return true;
    free(key);
    return false;
}

bool is_recent(const struct stat *info)
{
    return info->st_ctime >= state.since || info->st_mtime >= state.since;
}

const char *own_mark(void)
{
    static char mark[80];
    snprintf(mark, sizeof mark, SWEEP_PREFIX "%s", brief_get("nonce"));
    return mark;
}
