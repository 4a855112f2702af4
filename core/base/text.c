#include "core/base/text.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistr.h>

#include "core/base/memory.h"

bool text_is_utf8(const char *text, size_t length)
{
    return u8_check((const uint8_t *)text, length) == NULL;
}

size_t text_bom_length(const char *text, size_t length)
{
    static const char mark[] = "\xEF\xBB\xBF";

    return length >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

void text_repair_utf8(char *text, size_t length)
{
    uint8_t *end = (uint8_t *)text + length;
    uint8_t *next = (uint8_t *)text;

    while ((next = (uint8_t *)u8_check(next, (size_t)(end - next)))) {
        *next = '?';
    }
}

void text_copy(char *target, size_t size, const char *source)
{
    size_t length = strnlen(source, size - 1);

    memcpy(target, source, length);
    target[length] = '\0';
    text_repair_utf8(target, length);
}

char *text_format_list(const char *format, va_list arguments)
{
    char *text;
    int length = vasprintf(&text, format, arguments);

    return memory_require(length < 0 ? NULL : text);
}

char *text_format(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    return text;
}

bool text_to_integer(const char *text, int64_t *value)
{
    char *end;

    errno = 0;
    *value = strtoll(text, &end, 10);
    return end != text && *end == '\0' && errno == 0;
}

bool text_to_real(const char *text, double *value)
{
    char *end;

    *value = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*value);
}

bool text_is_item(const char *item, const char *list, const char *separators)
{
    while (list && *(list += strspn(list, separators))) {
        size_t length = strcspn(list, separators);
        if (length == strlen(item) && strncmp(list, item, length) == 0) {
            return true;
        }
        list += length;
    }
    return false;
}

bool text_is_listed(const char *word, const char *list)
{
    return text_is_item(word, list, " ");
}
