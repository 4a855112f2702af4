/* A growing array of bytes, for building text or binary data. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A zeroed buffer is empty. After any append, `data` is also a terminated string. */
struct buffer {
    char *data;
    size_t length;
    size_t capacity;
};

/* Returns space for `size` more bytes. Call buffer_advance with the number of bytes written
 * there. */
char *buffer_reserve(struct buffer *buffer, size_t size);
void buffer_advance(struct buffer *buffer, size_t size);

void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_append_text(struct buffer *buffer, const char *text);
void buffer_append_integer(struct buffer *buffer, int64_t value);
void buffer_append_format(struct buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Leaves the buffer empty and usable. */
void buffer_free(struct buffer *buffer);
