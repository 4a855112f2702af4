/* The reader of telemetry's JSON. Besides strict JSON it takes bare keys and trailing commas, as
 * the published examples have. It builds no tree: it rewrites the text as compact strict JSON, with
 * each number as it was sent, and lists where each value lies. */
#pragma once

#include <stdint.h>

#include "core/base/buffer.h"
#include "core/base/error.h"

enum { DOCUMENT_MAX_DEPTH = 16 };

enum token_kind { TOKEN_NULL, TOKEN_BOOLEAN, TOKEN_NUMBER, TOKEN_TEXT, TOKEN_LIST, TOKEN_OBJECT };

/* A list is followed by its items, and an object by a key and a value for each member. */
struct token {
    enum token_kind kind;
    uint32_t size; /* in tokens, with all that it holds */
    uint32_t length;
    const char *text; /* strict JSON, so text has its quotes */
};

/* Zeroed, it is ready; reading into it again reuses its memory. */
struct document {
    struct buffer text;
    struct token *tokens; /* the first is the whole value */
    size_t count;
    size_t capacity;
};

/* The error, "bad_json" or "too_deep", names the place. The caller limits `length`. */
bool document_read(struct document *document, const char *text, size_t length, struct error *err);
void document_free(struct document *document);

#define FOR_EACH_ITEM(item, list)                                                                  \
    for (const struct token *(item) = (list) + 1; (item) < (list) + (list)->size;                  \
         (item) += (item)->size)

/* A key's value is the token after it. */
#define FOR_EACH_KEY(key, object)                                                                  \
    for (const struct token *(key) = (object) + 1; (key) < (object) + (object)->size;              \
         (key) += 1 + (key)[1].size)

/* Whether a token is this text, which must need no escapes. */
bool token_is(const struct token *token, const char *text);

/* NULL if `object` is NULL or no object, or the member is missing or null. */
const struct token *token_member(const struct token *object, const char *key);

/* NAN unless it is a number; `token` may be NULL. */
double token_number(const struct token *token);

/* Appends text without its quotes and escapes, and any other value as JSON. */
void token_append_plain(const struct token *token, struct buffer *plain);

/* The same for values that are equal, whatever their spelling and the order of their keys. */
uint64_t token_digest(const struct token *token);
