#include "harness/guest/observer/ranges.h"

#include "common/support/json.h"
#include "common/support/text.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#define NUMBER_SIGNS "0123456789./"
enum { CANDIDATE_LIMIT = 64 };

struct range {
    uint32_t start, mask;
    size_t count;
};

/* The test VM has its own uses for private addresses. */
static bool parse_range(const char *text, size_t length, struct range *range)
{
    char word[INET_ADDRSTRLEN + 4] = "";
    struct in_addr start;
    if (length >= sizeof word)
        return false;
    char *slash = strchr(memcpy(word, text, length), '/');
    long bits = slash ? strtol(slash + 1, NULL, 10) : 0;
    if (bits < 8 || bits > 32)
        return false;
    *slash = '\0';
    if (inet_pton(AF_INET, word, &start) != 1)
        return false;
    range->mask = UINT32_MAX << (32 - bits);
    range->start = ntohl(start.s_addr) & range->mask;
    uint32_t first = range->start >> 24;
    return first && first != 10 && first != 127 && first < 224 && range->start >> 20 != 0xac1 &&
           range->start >> 16 != 0xc0a8 && range->start >> 16 != 0xa9fe;
}

/* A script may take only some of the lists, so the range that stands in most of them is chosen. */
static uint32_t address_in(const char *text, uint32_t usual)
{
    struct range candidates[CANDIDATE_LIMIT] = {0}, *best = candidates;
    size_t count = 0;
    for (size_t length; *(text += strcspn(text, "0123456789")); text += length) {
        struct range range = {0}, *known = candidates;
        if (!parse_range(text, length = strspn(text, NUMBER_SIGNS), &range))
            continue;
        if ((ntohl(usual) & range.mask) == range.start)
            return usual;
        while (known < candidates + count &&
               (known->start != range.start || known->mask != range.mask))
            known++;
        if (known == candidates + CANDIDATE_LIMIT)
            continue;
        if (known == candidates + count)
            candidates[count++] = range;
        best = ++known->count > best->count ? known : best;
    }
    return count ? htonl(best->start + (~best->mask > 1)) : 0;
}

/* A list that is called like the name's first label, as "api" is, speaks for that name. */
uint32_t ranges_address(const char *name, const char *answer, uint32_t usual)
{
    json_auto_t *lists = json_loads(answer, 0, NULL);
    AUTO_FREE char *label = text_format("%.*s", (int)strcspn(name, "."), name);
    AUTO_FREE char *own = json_dumps(get_member(lists, label), 0);
    AUTO_FREE char *whole = json_dumps(lists, 0);
    uint32_t address = address_in(text_or(own, ""), usual);
    return address ? address : address_in(text_or(whole, answer), usual);
}
