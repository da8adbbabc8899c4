#include "harness/uplink/request.h"

#include "common/formats/schema.h"
#include "common/support/text.h"

#include <stdlib.h>
#include <string.h>

enum { TLS_HANDSHAKE = 0x16 };

static void take_authority(struct arena *arena, const char *text, struct web_request *request)
{
    text += strspn(text, " \t");
    size_t length = strcspn(text, ": \t");
    request->name = arena_adopt(arena, text_lower(arena_format(arena, "%.*s", (int)length, text)));
    request->port = pattern_matches("^:[0-9]{1,5}[ \t]*$", text + length)
                        ? (int)strtol(text + length + 1, NULL, 10)
                        : 0;
}

enum greeting web_request_parse(struct arena *arena, const struct buffer *bytes,
                                struct web_request *request)
{
    const char *text = buffer_text(bytes);
    *request = (struct web_request){.name = "", .is_tls = *text == TLS_HANDSHAKE};
    if (request->is_tls) {
        char *name = arena_alloc(arena, NAME_ROOM);
        request->name = name;
        return tls_greeting(bytes, name);
    }
    const char *end = strstr(text, "\r\n\r\n");
    if (!end)
        return strlen(text) == bytes->size && pattern_matches("^[A-Z]*($| [^ \n]*($| (H|$)))", text)
                   ? GREETING_PARTIAL
                   : GREETING_WRONG;
    request->size = (size_t)(end - text) + strlen("\r\n\r\n");
    struct texts lines =
        texts_split(arena, arena_format(arena, "%.*s", (int)(end - text), text), "\r\n");
    if (!lines.count || !pattern_matches("^[A-Z]+ [!-~]+ HTTP/1[.][01]$", FIRST(lines)))
        return GREETING_WRONG;
    struct texts words = texts_split(arena, FIRST(lines), " ");
    request->method = words.items[0];
    request->target = words.items[1];
    FOR_EACH (line, lines) {
        if (strncasecmp(line, "host:", strlen("host:")) == 0)
            take_authority(arena, line + strlen("host:"), request);
        if (line_at && *line)
            APPEND(arena, request->headers, line);
    }
    if (text_equal(request->method, "CONNECT"))
        take_authority(arena, request->target, request);
    return GREETING_RIGHT;
}
