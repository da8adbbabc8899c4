#include "common/support/buffer.h"

#include "common/support/text.h"

#include <stdlib.h>
#include <string.h>

void buffer_free(struct buffer *buffer)
{
    if (buffer->data)
        explicit_bzero(buffer->data, buffer->size);
    free(buffer->data);
    *buffer = (struct buffer){.limit = buffer->limit};
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    if (size > buffer->limit - buffer->size) {
        size = buffer->limit - buffer->size;
        buffer->overflowed = true;
    }
    if (!buffer->data || buffer->size + size >= buffer->room) {
        buffer->room = (buffer->size + size) * 2 + 64;
        char *larger = must(malloc(buffer->room));
        if (buffer->data) {
            memcpy(larger, buffer->data, buffer->size);
            explicit_bzero(buffer->data, buffer->size);
        }
        free(buffer->data);
        buffer->data = larger;
    }
    if (size)
        memcpy(buffer->data + buffer->size, bytes, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void buffer_add(struct buffer *buffer, const struct buffer *more)
{
    buffer_append(buffer, buffer_text(more), more->size);
}

struct buffer buffer_in(struct arena *arena, const struct buffer *buffer)
{
    return (struct buffer){.size = buffer->size,
                           .data = arena_copy(arena, buffer_text(buffer), buffer->size + 1)};
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

bool buffer_contains(const struct buffer *buffer, const char *text)
{
    return *text && memmem(buffer_text(buffer), buffer->size, text, strlen(text));
}

bool buffer_take_line(struct buffer *buffer, struct buffer *line)
{
    const char *end = buffer->data ? memchr(buffer->data, '\n', buffer->size) : NULL;
    if (!end)
        return false;
    size_t taken = (size_t)(end - buffer->data) + 1;
    buffer_free(line);
    buffer_append(line, buffer->data, taken - 1);
    buffer->size -= taken;
    memmove(buffer->data, end + 1, buffer->size);
    explicit_bzero(buffer->data + buffer->size, taken);
    return true;
}
