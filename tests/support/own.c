#include "tests/support/own.h"

const char *profile_file(const char *name, const char *keys)
{
    return scratch_json(FORMAT("%s.json", name),
                        parse(FORMAT("{'format': 1, 'id': 'test/%s', %s}", name, keys)));
}

const char *script_payload(const char *name, const char *keys, const char *script)
{
    scratch_file(FORMAT("%s/payload.sh", name), FORMAT("#!/bin/sh\n%s\n", script));
    scratch_json(FORMAT("%s/payload.json", name),
                 parse(FORMAT("{'format': 1, 'id': 'test.%s', 'category': 'host', 'summary': 'A "
                              "test.', 'program': 'payload.sh', %s}",
                              name, keys)));
    return scratch(name);
}
