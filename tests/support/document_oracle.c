#include "tests/support/document_oracle.h"

#include <ctype.h>
#include <jansson.h>
#include <string.h>

#include "core/base/text.h"
#include "core/telemetry/document.h"

/* Integers as reals, since we keep those beyond 64 bits and jansson otherwise refuses them. */
static json_t *load(const char *text, size_t length)
{
    return json_loadb(text, length,
                      JSON_DECODE_ANY | JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, NULL);
}

/* Whether the tokens lie where the values that jansson found do. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than DOCUMENT_MAX_DEPTH
static bool tokens_match(const struct token *token, json_t *value)
{
    json_t *alone = load(token->text, token->length);
    bool matches = json_equal(alone, value);
    size_t count = 0;

    json_decref(alone);
    if (token->kind == TOKEN_LIST) {
        FOR_EACH_ITEM (item, token) {
            matches = matches && tokens_match(item, json_array_get(value, count++));
        }
    } else if (token->kind == TOKEN_OBJECT) {
        FOR_EACH_KEY (key, token) {
            struct buffer name = { 0 };
            token_append_plain(key, &name);
            matches = matches && tokens_match(&key[1], json_object_get(value, name.data));
            buffer_free(&name);
            count++;
        }
    }
    return matches && count == json_array_size(value) + json_object_size(value) &&
           (token->kind != TOKEN_NUMBER || token_number(token) == json_real_value(value));
}

static bool is_name(const char *word, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)word[i];
        if (!isalpha(c) && c != '_' && c != '$' && c < 0x80 && !(i > 0 && isdigit(c))) {
            return false;
        }
    }
    return true;
}

static bool is_missing_number(const char *word, size_t length)
{
    size_t sign = *word == '-';

    return (length - sign == 3 && strncasecmp(word + sign, "nan", 3) == 0) ||
           ((length - sign == 3 || length - sign == 8) &&
            strncasecmp(word + sign, "infinity", length - sign) == 0);
}

/* Of the string, word or sign that starts here. */
static size_t span_of_piece(const char *next, const char *end)
{
    static const char signs[] = " \t\r\n{}[]:,\"";
    size_t span = strchr(signs, *next) ? 1 : strcspn(next, signs);

    for (bool open = *next == '"'; open && next + span < end; span++) {
        open = next[span] != '"';
        span += next[span] == '\\' && next + span + 1 < end;
    }
    return span;
}

/* Takes the relaxations out, so that jansson can judge the rest. It knows only where strings are.
 */
static void make_strict(const char *text, size_t length, struct buffer *strict)
{
    static const char spaces[] = " \t\r\n";
    struct buffer source = { 0 };
    char previous = '\0';

    buffer_append(&source, text, length);
    for (const char *next = source.data; next < source.data + length;) {
        size_t span = span_of_piece(next, source.data + length);
        char following = next[span + strspn(next + span, spaces)];
        bool is_bare_key =
            following == ':' && (previous == '{' || previous == ',') && is_name(next, span);
        bool is_last_comma = *next == ',' && (following == ']' || following == '}') && previous &&
                             !strchr("[{,:", previous);

        buffer_append_text(strict, is_bare_key ? "\"" : "");
        if (!is_bare_key && is_missing_number(next, span)) {
            buffer_append_text(strict, "null");
        } else {
            buffer_append(strict, next, is_last_comma ? 0 : span);
        }
        buffer_append_text(strict, is_bare_key ? "\"" : "");
        previous = (char)(*next && strchr(spaces, *next) ? previous : *next);
        next += span;
    }
    buffer_free(&source);
}

const char *document_oracle_judge(const char *text, size_t length, bool *accepted)
{
    size_t mark = text_bom_length(text, length);
    struct document document = { 0 };
    struct buffer strict = { 0 };
    struct error err;
    const char *difference = NULL;

    buffer_append_text(&strict, "");
    make_strict(text + mark, length - mark, &strict);
    /* jansson takes a NUL after a number or a word for the end of its input. */
    json_t *theirs = memchr(text, '\0', length) ? NULL : load(strict.data, strict.length);

    *accepted = document_read(&document, text, length, &err);
    if (*accepted && !theirs) {
        difference = "only we accept it";
    } else if (!*accepted && theirs && strcmp(err.code, "too_deep") != 0) {
        difference = "only jansson accepts it";
    } else if (*accepted && !tokens_match(document.tokens, theirs)) {
        difference = "the values differ";
    }
    json_decref(theirs);
    buffer_free(&strict);
    document_free(&document);
    return difference;
}
