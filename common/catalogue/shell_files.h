/* Shell that a profile keeps outside its JSON. In a list, {"file": NAME} stands for a file in the
 * profile's folder and {"shared": NAME} for one in common/shell; "with" fills its placeholders. */
#pragma once

#include "common/formats/document.h"

/* Whether this key of a profile holds a script. */
bool shell_is_script(const char *key);

/* Makes one string of each list of shell in a profile's document, which follows the schema. */
int shell_put_in(const struct document *document, struct error *err);
/* The same for one list, which is words of a command. A new string, or null. */
json_t *shell_command(const struct document *document, const char *place, const json_t *list,
                      struct error *err);

/* The names of the files that shell_put_in would read, as a new array. */
json_t *shell_files_named(const json_t *profile);
