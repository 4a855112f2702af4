#include "core/base/buffer.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

char *buffer_reserve(struct buffer *buffer, size_t size)
{
    if (buffer->length + size >= buffer->capacity) {
        buffer->data = memory_grow(buffer->data, &buffer->capacity, buffer->length + size + 1, 1);
    }
    return buffer->data + buffer->length;
}

void buffer_advance(struct buffer *buffer, size_t size)
{
    buffer->length += size;
    buffer->data[buffer->length] = '\0';
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    char *space = buffer_reserve(buffer, size);

    if (size > 0) {
        memcpy(space, bytes, size);
    }
    buffer_advance(buffer, size);
}

void buffer_append_text(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

/* Avoids printf, which would be a third of the cost of sending a sample. */
void buffer_append_integer(struct buffer *buffer, int64_t value)
{
    char digits[20];
    char *first = digits + sizeof digits;
    uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;

    do {
        *--first = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (value < 0) {
        *--first = '-';
    }
    buffer_append(buffer, first, (size_t)(digits + sizeof digits - first));
}

void buffer_append_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    buffer_append_text(buffer, text);
    free(text);
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){ 0 };
}
