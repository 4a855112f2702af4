#include "sql/telemetry/packing.h"

#include <stdbool.h>
#include <string.h>

#include "core/base/memory.h"

/* Compact JSON has no byte below 0x20, so those bytes are free to stand for phrases. */
enum { ESCAPE = 0x00, FIRST_PHRASE = 0x01, FIRST_LITERAL = 0x20, FIRST_DIGIT_PAIR = 0x80 };

enum { MAX_PHRASE_BYTES = 32 };

#define PHRASE(text)                                                                               \
    {                                                                                              \
        text, sizeof(text) - 1                                                                     \
    }

/* The first phrase that matches is used. Each phrase starts with ',' or '}'. */
static const struct phrase {
    char text[MAX_PHRASE_BYTES];
    size_t length;
} PHRASES[FIRST_LITERAL - FIRST_PHRASE] = {
    PHRASE(",\"battery\":"),
    PHRASE(",\"position\":{\"latitude\":"),
    PHRASE(",\"longitude\":"),
    PHRASE(",\"altitude\":"),
    PHRASE("},\"attitude\":{\"roll\":"),
    PHRASE(",\"pitch\":"),
    PHRASE(",\"yaw\":"),
    PHRASE("},\"speed\":{\"x\":"),
    PHRASE(",\"y\":"),
    PHRASE(",\"z\":"),
    PHRASE(",\"height\":"),
    PHRASE(",\"values\":[{\"magnitude\":\""),
    PHRASE("},{\"magnitude\":\""),
    PHRASE(",\"value\":"),
    PHRASE(",\"unit\":\""),
    PHRASE("},\"mode\":\"WAITING\""),
    PHRASE("},\"mode\":\"ONROUTE\""),
    PHRASE("},\"mode\":\"MEASURING\""),
    PHRASE("},\"mode\":\"RETURNING\""),
    PHRASE(",\"pointId\":"),
    /* For senders that sort their keys, or leave some out. */
    PHRASE(",\"attitude\":{"),
    PHRASE(",\"position\":{"),
    PHRASE(",\"speed\":{"),
    PHRASE(",\"latitude\":"),
    PHRASE(",\"roll\":"),
    PHRASE(",\"mode\":\""),
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static const struct phrase *find_phrase(const char *text, size_t length)
{
    if (length < 3 || (text[0] != ',' && text[0] != '}')) {
        return NULL;
    }
    for (const struct phrase *phrase = PHRASES; phrase < PHRASES + COUNT_OF(PHRASES); phrase++) {
        if (phrase->text[2] == text[2] && phrase->length > 0 && phrase->length <= length &&
            memcmp(phrase->text, text, phrase->length) == 0) {
            return phrase;
        }
    }
    return NULL;
}

void packing_pack(const char *text, size_t length, struct buffer *packed)
{
    const char *end = text + length;
    uint8_t *start = (uint8_t *)buffer_reserve(packed, 2 * length);
    uint8_t *next = start;

    while (text < end) {
        const struct phrase *phrase = find_phrase(text, (size_t)(end - text));
        uint8_t byte = (uint8_t)*text;

        if (phrase) {
            *next++ = (uint8_t)(FIRST_PHRASE + (phrase - PHRASES));
            text += phrase->length;
        } else if (end - text >= 2 && is_digit(text[0]) && is_digit(text[1])) {
            *next++ = (uint8_t)(FIRST_DIGIT_PAIR + 10 * (text[0] - '0') + (text[1] - '0'));
            text += 2;
        } else {
            if (byte < FIRST_LITERAL || byte >= FIRST_DIGIT_PAIR) {
                *next++ = ESCAPE;
            }
            *next++ = byte;
            text++;
        }
    }
    buffer_advance(packed, (size_t)(next - start));
}

void packing_unpack(const uint8_t *packed, size_t length, struct buffer *text)
{
    const uint8_t *end = packed + length;
    char *start = buffer_reserve(text, MAX_PHRASE_BYTES * length);
    char *next = start;

    while (packed < end) {
        uint8_t code = *packed++;

        if (code >= FIRST_DIGIT_PAIR) {
            *next++ = (char)('0' + (code - FIRST_DIGIT_PAIR) / 10);
            *next++ = (char)('0' + (code - FIRST_DIGIT_PAIR) % 10);
        } else if (code >= FIRST_LITERAL) {
            *next++ = (char)code;
        } else if (code >= FIRST_PHRASE) {
            /* Copying a fixed size takes only two instructions. The surplus bytes are overwritten
             * next. */
            memcpy(next, PHRASES[code - FIRST_PHRASE].text, MAX_PHRASE_BYTES);
            next += PHRASES[code - FIRST_PHRASE].length;
        } else if (packed < end) {
            *next++ = (char)*packed++;
        }
    }
    buffer_advance(text, (size_t)(next - start));
}
