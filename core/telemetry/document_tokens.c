/* Looks up, converts and hashes the tokens of a parsed document. document.h declares these
 * functions. */
#include <float.h>
#include <jansson.h>
#include <math.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/telemetry/document.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "stored digests are of numbers' bytes");

/* Above this, a double cannot represent every integer. */
static const double EXACT_INTEGERS_BELOW = 0x1p53;

static bool has_text(const struct token *token, const char *text, size_t length)
{
    return token->length == length + 2 && memcmp(token->text + 1, text, length) == 0;
}

bool token_is(const struct token *token, const char *text)
{
    return token->kind == TOKEN_TEXT && has_text(token, text, strlen(text));
}

const struct token *token_member(const struct token *object, const char *key)
{
    size_t length = strlen(key);

    if (!object || object->kind != TOKEN_OBJECT) {
        return NULL;
    }
    FOR_EACH_KEY (found, object) {
        if (has_text(found, key, length)) {
            return found[1].kind == TOKEN_NULL ? NULL : &found[1];
        }
    }
    return NULL;
}

/* A decimal of up to 15 digits is the quotient of two exact doubles. One division therefore rounds
 * it just as strtod would, and is several times faster. */
static bool read_short_decimal(const struct token *token, double *value)
{
    bool is_negative = token->text[0] == '-';
    int64_t digits = 0;
    int64_t divisor = 0; /* 0 until the decimal point */

    if (token->length > DBL_DIG) {
        return false;
    }
    for (const char *next = token->text + is_negative; next < token->text + token->length; next++) {
        if (*next == 'e' || *next == 'E') {
            return false;
        }
        digits = *next == '.' ? digits : digits * 10 + (*next - '0');
        divisor = *next == '.' ? 1 : divisor * 10;
    }
    *value = (double)digits / (double)(divisor ? divisor : 1) * (is_negative ? -1 : 1);
    return true;
}

double token_number(const struct token *token)
{
    double value;

    if (!token || token->kind != TOKEN_NUMBER) {
        return NAN;
    }
    return read_short_decimal(token, &value) ? value : strtod(token->text, NULL);
}

void token_append_plain(const struct token *token, struct buffer *plain)
{
    if (token->kind != TOKEN_TEXT) {
        buffer_append(plain, token->text, token->length);
    } else if (!memchr(token->text, '\\', token->length)) {
        buffer_append(plain, token->text + 1, token->length - 2);
    } else {
        json_t *text =
            memory_require(json_loadb(token->text, token->length, JSON_DECODE_ANY, NULL));
        buffer_append_text(plain, json_string_value(text));
        json_decref(text);
    }
}

/* SipHash, keyed by the previous digest. Digests are stored in the database, so this must never
 * change. */
static uint64_t chain(uint64_t before, const void *bytes, size_t length)
{
    const uint64_t key[crypto_shorthash_siphash24_KEYBYTES / sizeof before] = { before };
    uint64_t digest;

    crypto_shorthash_siphash24((unsigned char *)&digest, bytes, length, (const void *)key);
    return digest;
}

static uint64_t digest_of_number(const struct token *token)
{
    double value = token_number(token) + 0.0; /* the sum makes -0 into 0 */
    bool is_integer = strspn(token->text, "-0123456789") == token->length;

    if (is_integer && fabs(value) >= EXACT_INTEGERS_BELOW) {
        return chain(TOKEN_TEXT, token->text, token->length);
    }
    return chain(TOKEN_NUMBER, &value, sizeof value);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than DOCUMENT_MAX_DEPTH
uint64_t token_digest(const struct token *token)
{
    uint64_t digest = token->kind;

    switch (token->kind) {
    case TOKEN_NUMBER:
        return digest_of_number(token);
    case TOKEN_LIST:
        FOR_EACH_ITEM (item, token) {
            uint64_t of_item = token_digest(item);
            digest = chain(digest, &of_item, sizeof of_item);
        }
        return digest;
    case TOKEN_OBJECT:
        FOR_EACH_KEY (key, token) {
            digest += chain(token_digest(&key[1]), key->text, key->length);
        }
        return digest;
    default:
        return chain(digest, token->text, token->length);
    }
}
