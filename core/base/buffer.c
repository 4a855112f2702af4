#include "core/base/buffer.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"

char *buffer_reserve(struct buffer *buffer, size_t size)
{
    buffer->data = memory_grow(buffer->data, &buffer->capacity, buffer->length + size + 1, 1);
    return buffer->data + buffer->length;
}

void buffer_advance(struct buffer *buffer, size_t size)
{
    buffer->length += size;
    buffer->data[buffer->length] = '\0';
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    char *room = buffer_reserve(buffer, size);

    if (size > 0) {
        memcpy(room, bytes, size);
    }
    buffer_advance(buffer, size);
}

void buffer_append_text(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){ 0 };
}
