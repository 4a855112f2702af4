#include "core/telemetry/document.h"

#include <float.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

struct reader {
    struct document *document;
    const char *start;
    const char *next;
    const char *end;
    char *written; /* the output position; document_read reserves enough space */
    struct error *err;
};

/* A list or an object that has not ended yet. */
struct level {
    size_t token;
    char closer;
    /* A small Bloom filter, so that most objects need no search for duplicate keys. */
    uint64_t keys_seen;
    bool may_repeat;
};

static bool fail(const struct reader *reader, const char *expected)
{
    int left = (int)(reader->end - reader->next);

    if (left == 0) {
        return FAIL(reader->err, ERROR_INVALID, "bad_json",
                    "not valid JSON: it ends where %s should be", expected);
    }
    return FAIL(reader->err, ERROR_INVALID, "bad_json",
                "not valid JSON at byte %td: expected %s before '%.*s'",
                reader->next - reader->start + 1, expected, left < 16 ? left : 16, reader->next);
}

static char peek(const struct reader *reader)
{
    return (char)(reader->next < reader->end ? *reader->next : '\0');
}

static char peek_past_space(struct reader *reader)
{
    char c;

    while ((c = peek(reader)) == ' ' || c == '\n' || c == '\r' || c == '\t') {
        reader->next++;
    }
    return c;
}

static bool take(struct reader *reader, char wanted)
{
    bool found = peek(reader) == wanted;

    reader->next += found;
    return found;
}

/* The token's text is everything written from `text` onwards. */
static void add_token(struct reader *reader, enum token_kind kind, const char *text)
{
    struct document *document = reader->document;

    if (document->count == document->capacity) {
        document->tokens = memory_grow(document->tokens, &document->capacity, document->count + 1,
                                       sizeof *document->tokens);
    }
    document->tokens[document->count++] =
        (struct token){ kind, 1, (uint32_t)(reader->written - text), text };
}

static void copy_token(struct reader *reader, enum token_kind kind, const char *from)
{
    char *text = reader->written;

    reader->written = mempcpy(text, from, (size_t)(reader->next - from));
    add_token(reader, kind, text);
}

/* jansson checks the escapes and rewrites them in a canonical form, which is never longer. */
static bool normalise_escapes(struct reader *reader, const char *from)
{
    size_t length = (size_t)(reader->next - from);
    json_t *value = json_loadb(from, length, JSON_DECODE_ANY, NULL);
    char *text = reader->written;

    if (!value) {
        reader->next = from;
        return fail(reader, "text with valid escapes and no \\u0000");
    }
    reader->written += json_dumpb(value, text, length, JSON_ENCODE_ANY);
    add_token(reader, TOKEN_TEXT, text);
    json_decref(value);
    return true;
}

static bool read_text(struct reader *reader)
{
    const char *from = reader->next++;
    bool has_escapes = false;

    while (!take(reader, '"')) {
        has_escapes |= take(reader, '\\');
        if ((unsigned char)peek(reader) < ' ') {
            return fail(reader, "a closing quote");
        }
        reader->next++;
    }
    if (has_escapes) {
        return normalise_escapes(reader, from);
    }
    copy_token(reader, TOKEN_TEXT, from);
    return true;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool take_digits(struct reader *reader)
{
    const char *from = reader->next;

    while (is_digit(peek(reader))) {
        reader->next++;
    }
    return reader->next > from;
}

static bool read_number(struct reader *reader)
{
    const char *from = reader->next;

    take(reader, '-');
    bool ok =
        (take(reader, '0') || take_digits(reader)) && (!take(reader, '.') || take_digits(reader));
    bool has_exponent = ok && (take(reader, 'e') || take(reader, 'E'));
    if (has_exponent) {
        (void)(take(reader, '+') || take(reader, '-'));
        ok = take_digits(reader);
    }
    if (!ok) {
        return fail(reader, "a digit");
    }
    const char *text = reader->written;
    copy_token(reader, TOKEN_NUMBER, from);
    *reader->written = '\0';
    if ((has_exponent || reader->next - from > DBL_MAX_10_EXP) && !isfinite(strtod(text, NULL))) {
        reader->next = from;
        return fail(reader, "a number within the range of a double");
    }
    return true;
}

static bool read_word(struct reader *reader, const char *word, enum token_kind kind)
{
    const char *from = reader->next;
    size_t length = strlen(word);

    if ((size_t)(reader->end - from) < length || memcmp(from, word, length) != 0) {
        return false;
    }
    reader->next += length;
    copy_token(reader, kind, from);
    return true;
}

/* C, Python and Arduino print these for a value that is not a finite number. They become null. */
static bool read_missing_number(struct reader *reader)
{
    static const char *const words[] = { "nan", "infinity", "inf", NULL };
    const char *from = reader->next + (peek(reader) == '-');

    for (const char *const *word = words; *word; word++) {
        size_t length = strlen(*word);

        if ((size_t)(reader->end - from) >= length && strncasecmp(from, *word, length) == 0) {
            char *text = reader->written;

            reader->next = from + length;
            reader->written = stpcpy(text, "null");
            add_token(reader, TOKEN_NULL, text);
            return true;
        }
    }
    return false;
}

static bool read_scalar(struct reader *reader)
{
    char first = peek(reader);

    if (first == '"') {
        return read_text(reader);
    }
    if (is_digit(first)) {
        return read_number(reader);
    }
    if (read_missing_number(reader)) {
        return true;
    }
    if (first == '-') {
        return read_number(reader);
    }
    return read_word(reader, "true", TOKEN_BOOLEAN) || read_word(reader, "false", TOKEN_BOOLEAN) ||
           read_word(reader, "null", TOKEN_NULL) || fail(reader, "a value");
}

/* The rule is JavaScript's, except that every character outside ASCII counts as a letter. */
static bool starts_bare_key(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || (c & 0x80);
}

static bool read_bare_key(struct reader *reader)
{
    const char *text = reader->written;

    if (!starts_bare_key(peek(reader))) {
        return fail(reader, "a key");
    }
    *reader->written++ = '"';
    while (starts_bare_key(peek(reader)) || is_digit(peek(reader))) {
        *reader->written++ = *reader->next++;
    }
    *reader->written++ = '"';
    add_token(reader, TOKEN_TEXT, text);
    return true;
}

static bool read_key(struct reader *reader, struct level *level)
{
    if (!(peek(reader) == '"' ? read_text(reader) : read_bare_key(reader))) {
        return false;
    }
    const struct token *key = &reader->document->tokens[reader->document->count - 1];
    uint64_t bit = UINT64_C(1) << (key->length * 7 + (uint8_t)key->text[1]) % 64;
    level->may_repeat |= (level->keys_seen & bit) != 0;
    level->keys_seen |= bit;

    if (peek_past_space(reader) != ':') {
        return fail(reader, "':'");
    }
    *reader->written++ = *reader->next++;
    return true;
}

static int compare_keys(const void *left, const void *right)
{
    const struct token *a = left;
    const struct token *b = right;

    return a->length == b->length ? memcmp(a->text, b->text, a->length)
                                  : (int)a->length - (int)b->length;
}

static bool check_keys_differ(const struct token *object, struct error *err)
{
    struct token *keys = memory_new(object->size / 2, sizeof *keys);
    size_t count = 0;
    bool ok = true;

    FOR_EACH_KEY (key, object) {
        keys[count++] = *key;
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 1; ok && i < count; i++) {
        ok = compare_keys(&keys[i - 1], &keys[i]) != 0 ||
             FAIL(err, ERROR_INVALID, "bad_json", "an object has the key %.*s twice",
                  (int)keys[i].length, keys[i].text);
    }
    free(keys);
    return ok;
}

static struct level open_level(struct reader *reader)
{
    bool is_list = peek(reader) == '[';
    struct level level = { .token = reader->document->count, .closer = is_list ? ']' : '}' };

    copy_token(reader, is_list ? TOKEN_LIST : TOKEN_OBJECT, reader->next++);
    return level;
}

static bool close_level(struct reader *reader, const struct level *level)
{
    struct token *token = &reader->document->tokens[level->token];

    reader->written -= reader->written[-1] == ',';
    *reader->written++ = *reader->next++;
    token->size = (uint32_t)(reader->document->count - level->token);
    token->length = (uint32_t)(reader->written - token->text);
    return !level->may_repeat || check_keys_differ(token, reader->err);
}

/* Advances to the start of the next value, closing the lists and objects that end before it. */
static bool seek_value(struct reader *reader, struct level *levels, int *depth)
{
    while (*depth > 0) {
        struct level *level = &levels[*depth - 1];
        bool is_empty = reader->document->count == level->token + 1;
        bool has_comma = !is_empty && peek_past_space(reader) == ',';

        if (has_comma) {
            *reader->written++ = *reader->next++;
        }
        if (peek_past_space(reader) == level->closer) {
            --*depth;
            if (!close_level(reader, level)) {
                return false;
            }
        } else if (is_empty || has_comma) {
            return level->closer == ']' || read_key(reader, level);
        } else {
            return fail(reader, level->closer == ']' ? "',' or ']'" : "',' or '}'");
        }
    }
    return true;
}

static bool read_all(struct reader *reader)
{
    struct level levels[DOCUMENT_MAX_DEPTH];
    int depth = 0;

    do {
        char first = peek_past_space(reader);
        bool opens = first == '{' || first == '[';
        if (opens && depth == DOCUMENT_MAX_DEPTH) {
            return FAIL(reader->err, ERROR_INVALID, "too_deep",
                        "the JSON is nested more than %d deep", DOCUMENT_MAX_DEPTH);
        }
        if (opens) {
            levels[depth++] = open_level(reader);
        }
        if (!(opens || read_scalar(reader)) || !seek_value(reader, levels, &depth)) {
            return false;
        }
    } while (depth > 0);

    peek_past_space(reader);
    return reader->next == reader->end || fail(reader, "nothing more");
}

bool document_read(struct document *document, const char *text, size_t length, struct error *err)
{
    document->text.length = 0;
    document->count = 0;

    /* Twice the length is enough: an unquoted key grows by two quotes, and already takes at least
     * two bytes with its colon. A NaN grows by one byte. */
    struct reader reader = {
        .document = document,
        .start = text,
        .next = text + text_bom_length(text, length),
        .end = text + length,
        .written = buffer_reserve(&document->text, 2 * length + 2),
        .err = err,
    };
    if (!text_is_utf8(text, length)) {
        return FAIL(err, ERROR_INVALID, "bad_json", "not valid JSON: it is not UTF-8 text");
    }
    if (!read_all(&reader)) {
        return false;
    }
    buffer_advance(&document->text, (size_t)(reader.written - document->text.data));
    return true;
}

void document_free(struct document *document)
{
    buffer_free(&document->text);
    free(document->tokens);
    *document = (struct document){ 0 };
}
