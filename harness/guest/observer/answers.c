#include "harness/guest/observer/answers.h"

#include "common/verifier/sites.h"

#include <ctype.h>

uint32_t answer_name(const char *asked, uint32_t (*reserved)(const char *name), struct buffer *name)
{
    for (const char *at = asked; *at; at++)
        buffer_append(name, &(char){(char)tolower((unsigned char)*at)}, 1);
    uint32_t address = reserved(buffer_text(name));
    return address ? address : site_address(buffer_text(name));
}
