/* The JSON parser for telemetry. Besides strict JSON, it accepts the unquoted keys and trailing
 * commas that the published examples have, and reads NaN and the infinities as null. It builds no
 * tree. It rewrites the text as compact strict JSON, keeps each number as it was sent, and lists
 * the position of each value as a token. */
#pragma once

#include <stdint.h>

#include "core/base/buffer.h"
#include "core/base/error.h"

enum { DOCUMENT_MAX_DEPTH = 16 };

enum token_kind { TOKEN_NULL, TOKEN_BOOLEAN, TOKEN_NUMBER, TOKEN_TEXT, TOKEN_LIST, TOKEN_OBJECT };

/* In the array of tokens, a list is followed by its items, and an object by a key and a value for
 * each member. */
struct token {
    enum token_kind kind;
    uint32_t size; /* the number of tokens, including all nested tokens */
    uint32_t length;
    const char *text; /* strict JSON, so a string includes its quotes */
};

/* A zeroed document is ready for use. Reading into it again reuses its memory. */
struct document {
    struct buffer text;
    struct token *tokens; /* the first is the whole value */
    size_t count;
    size_t capacity;
};

/* The error is "bad_json" or "too_deep". The caller must limit `length`. */
bool document_read(struct document *document, const char *text, size_t length, struct error *err);
void document_free(struct document *document);

#define FOR_EACH_ITEM(item, list)                                                                  \
    for (const struct token *(item) = (list) + 1; (item) < (list) + (list)->size;                  \
         (item) += (item)->size)

/* A key's value is the token after it. */
#define FOR_EACH_KEY(key, object)                                                                  \
    for (const struct token *(key) = (object) + 1; (key) < (object) + (object)->size;              \
         (key) += 1 + (key)[1].size)

/* Whether the token is a string equal to `text`, which must need no escapes. */
bool token_is(const struct token *token, const char *text);

/* Returns NULL if `object` is NULL or is not an object, or if the member is missing or null. */
const struct token *token_member(const struct token *object, const char *key);

/* Returns NAN unless the token is a number. `token` may be NULL. */
double token_number(const struct token *token);

/* Appends a string without its quotes and escapes, or any other value as JSON. */
void token_append_plain(const struct token *token, struct buffer *plain);

/* A hash that is the same for equal values, whatever their spelling and the order of their keys. */
uint64_t token_digest(const struct token *token);
