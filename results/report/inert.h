/* Text that no terminal and no CI log takes for a command. Every report starts from this form, and
 * then escapes what its own format needs. */
#pragma once

#include <jansson.h>

/* A new reference, with every string and key in its printable form. Null stays null. Parts that
 * were printable already are shared with `value`, so the result is only to be read. */
json_t *inert_copy(const json_t *value);
