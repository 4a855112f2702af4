/* Strings: UTF-8 checks, formatting, numbers and lists of words. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool text_is_utf8(const char *text, size_t length);

/* Returns 3 if the text begins with the byte-order mark that some editors write, and otherwise
 * 0. */
size_t text_bom_length(const char *text, size_t length);

/* Replaces each byte that is not part of a UTF-8 character with '?'. */
void text_repair_utf8(char *text, size_t length);

/* Copies as much of `source` as fits, as valid UTF-8 with a terminator. */
void text_copy(char *target, size_t size, const char *source);

/* Returns a string that the caller frees. */
char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *text_format_list(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0), returns_nonnull));

/* These fail unless the whole string is a number. A real number must be finite. */
bool text_to_integer(const char *text, int64_t *value);
bool text_to_real(const char *text, double *value);

/* Whether the word is in a space-separated list. */
bool text_is_listed(const char *word, const char *list);

/* Whether the item is in a list that is separated by any of `separators`. A NULL list is empty. */
bool text_is_item(const char *item, const char *list, const char *separators);

/* A macro's value as a string literal. */
#define TEXT_OF(macro) TEXT_QUOTED(macro)
#define TEXT_QUOTED(value) #value
