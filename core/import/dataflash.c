#include "core/import/dataflash.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

/* A binary record is two fixed bytes, its type, and its fields. The record FMT describes a type. */
#define SIGNATURE "\xA3\x95"
enum { HEADER_BYTES = 3, TYPE_COUNT = 256, FMT_TYPE = 128, FMT_BYTES = 89 };
enum { FMT_NAME_AT = 5, FMT_LETTERS_AT = 9, FMT_COLUMNS_AT = 25 };

enum { MAX_LINE_BYTES = 4096 };

/* As ArduPilot's libraries/AP_Logger/README.md lists them. */
static const struct letter {
    char letter;
    enum log_type type;
    size_t size;
    size_t count;
    double divisor;
} LETTERS[] = {
    { 'a', LOG_SIGNED, 2, 32, 1 },    { 'b', LOG_SIGNED, 1, 1, 1 },
    { 'B', LOG_UNSIGNED, 1, 1, 1 },   { 'h', LOG_SIGNED, 2, 1, 1 },
    { 'H', LOG_UNSIGNED, 2, 1, 1 },   { 'i', LOG_SIGNED, 4, 1, 1 },
    { 'I', LOG_UNSIGNED, 4, 1, 1 },   { 'f', LOG_FLOAT, 4, 1, 1 },
    { 'd', LOG_FLOAT, 8, 1, 1 },      { 'n', LOG_TEXT, 1, 4, 1 },
    { 'N', LOG_TEXT, 1, 16, 1 },      { 'Z', LOG_TEXT, 1, 64, 1 },
    { 'L', LOG_SIGNED, 4, 1, 1e7 },   { 'M', LOG_UNSIGNED, 1, 1, 1 },
    { 'q', LOG_SIGNED, 8, 1, 1 },     { 'Q', LOG_UNSIGNED, 8, 1, 1 },
    { 'g', LOG_OTHER, 2, 1, 1 },      { 'c', LOG_SIGNED, 2, 1, 100 },
    { 'C', LOG_UNSIGNED, 2, 1, 100 }, { 'e', LOG_SIGNED, 4, 1, 100 },
    { 'E', LOG_UNSIGNED, 4, 1, 100 },
};

struct walk {
    struct recording *file;
    const struct log_topic *topics;
    void *context;
    const bool *ok;
    uint8_t lengths[TYPE_COUNT]; /* 0 for a type that has not been described */
    /* By type in a binary log, and by topic in text. NULL for a record that nobody wants. */
    struct log_layout *layouts[TYPE_COUNT];
};

static bool is_binary(const struct recording *file)
{
    return file->length >= HEADER_BYTES && memcmp(file->bytes, SIGNATURE, 2) == 0;
}

bool dataflash_recognise(const struct recording *file)
{
    size_t mark = text_bom_length(file->bytes, file->length);
    size_t length = file->length - mark < FMT_BYTES ? file->length - mark : FMT_BYTES;

    return is_binary(file) || (length > 4 && memcmp(file->bytes + mark, "FMT,", 4) == 0 &&
                               memmem(file->bytes + mark, length, "BBnNZ", 5));
}

static const struct letter *find_letter(char letter)
{
    for (size_t i = 0; i < COUNT_OF(LETTERS); i++) {
        if (LETTERS[i].letter == letter) {
            return &LETTERS[i];
        }
    }
    return NULL;
}

/* Returns the length of the next item of a list with commas, and moves *next past the item. */
static size_t take_item(const char **next, const char *end, const char **item)
{
    while (*next < end && **next == ' ') {
        ++*next;
    }
    const char *comma = memchr(*next, ',', (size_t)(end - *next));

    *item = *next;
    *next = comma ? comma + 1 : end;
    return (size_t)((comma ? comma : end) - *item);
}

static struct log_layout *new_layout(const struct log_topic *topic)
{
    struct log_layout *layout = memory_new(1, sizeof *layout);

    layout->topic = topic;
    return layout;
}

/* A type is described once. A second description is a repeat, or damage. */
static void define_binary(struct walk *walk, const char *fmt)
{
    uint8_t type = (uint8_t)fmt[HEADER_BYTES];
    uint8_t length = (uint8_t)fmt[HEADER_BYTES + 1];
    const char *name = fmt + FMT_NAME_AT;
    const struct log_topic *topic =
        log_find_topic(walk->topics, name, strnlen(name, FMT_LETTERS_AT - FMT_NAME_AT));
    const char *next = fmt + FMT_COLUMNS_AT;
    const char *end = next + strnlen(next, FMT_BYTES - FMT_COLUMNS_AT);
    const struct letter *letter;

    if (walk->lengths[type] || length < HEADER_BYTES) {
        return;
    }
    walk->lengths[type] = length;
    walk->layouts[type] = topic ? new_layout(topic) : NULL;
    for (size_t at = FMT_LETTERS_AT, offset = HEADER_BYTES;
         topic && at < FMT_COLUMNS_AT && (letter = find_letter(fmt[at])); at++) {
        size_t name_length = take_item(&next, end, &name);
        log_add_field(walk->layouts[type], name, name_length,
                      (struct log_field){ "", letter->type, offset, letter->size, letter->count,
                                          letter->divisor });
        offset += letter->size * letter->count;
    }
}

/* Returns 0 unless a whole record starts here. Records have no checksum, so the only sign that one
 * has lost bytes is that the next does not start where it should. */
static size_t record_length(const struct walk *walk, const char *next, size_t left)
{
    size_t length = left >= HEADER_BYTES && memcmp(next, SIGNATURE, 2) == 0
                        ? walk->lengths[(uint8_t)next[2]]
                        : 0;

    return length == left || (length < left && next[length] == SIGNATURE[0]) ? length : 0;
}

static void walk_binary(struct walk *walk)
{
    struct recording *file = walk->file;

    walk->lengths[FMT_TYPE] = FMT_BYTES;
    for (size_t at = 0, step; *walk->ok && at < file->length; at += step) {
        const char *next = file->bytes + at;
        size_t length = record_length(walk, next, file->length - at);
        const struct log_layout *layout = length ? walk->layouts[(uint8_t)next[2]] : NULL;

        step = length ? length : 1;
        file->skipped_bytes += !length;
        recording_count_read(file, step);
        if (layout) {
            layout->topic->take(walk->context, &(struct log_record){ layout, next, length });
        } else if (length && (uint8_t)next[2] == FMT_TYPE) {
            define_binary(walk, next);
        }
    }
}

/* The rest of the line is like "130, 51, GPS, QBI, TimeUS,I,GMS". */
static void define_text(struct walk *walk, const char *next, const char *end)
{
    const char *item;

    take_item(&next, end, &item);
    take_item(&next, end, &item);

    size_t length = take_item(&next, end, &item);
    const struct log_topic *topic = log_find_topic(walk->topics, item, length);
    if (!topic || walk->layouts[topic - walk->topics]) {
        return;
    }
    struct log_layout *layout = walk->layouts[topic - walk->topics] = new_layout(topic);
    take_item(&next, end, &item);
    for (size_t cell = 0; next < end; cell++) {
        length = take_item(&next, end, &item);
        log_add_field(layout, item, length, (struct log_field){ "", LOG_CELL, .offset = cell });
    }
}

static void take_line(struct walk *walk, const char *next, const char *end)
{
    const char *name;
    size_t length = take_item(&next, end, &name);
    const struct log_topic *topic = log_find_topic(walk->topics, name, length);
    const struct log_layout *layout = topic ? walk->layouts[topic - walk->topics] : NULL;

    if (layout) {
        topic->take(walk->context, &(struct log_record){ layout, next, (size_t)(end - next) });
    } else if (length == 3 && memcmp(name, "FMT", 3) == 0) {
        define_text(walk, next, end);
    }
}

/* A line without its ending may have been cut inside a number, so it is skipped. */
static void walk_text(struct walk *walk)
{
    struct recording *file = walk->file;

    for (size_t at = text_bom_length(file->bytes, file->length), step;
         *walk->ok && at < file->length; at += step) {
        const char *line = file->bytes + at;
        size_t room = file->length - at < MAX_LINE_BYTES ? file->length - at : MAX_LINE_BYTES;
        const char *end = memchr(line, '\n', room);

        step = end ? (size_t)(end - line) + 1 : room;
        recording_count_read(file, step);
        if (end) {
            while (end > line && isspace((unsigned char)end[-1])) {
                end--;
            }
            take_line(walk, line, end);
        } else {
            file->skipped_bytes += step;
        }
    }
}

void dataflash_walk(struct recording *file, const struct log_topic *topics, void *context,
                    const bool *ok)
{
    struct walk walk = { file, topics, context, .ok = ok };

    file->skipped_bytes = 0;
    (is_binary(file) ? walk_binary : walk_text)(&walk);
    for (size_t i = 0; i < TYPE_COUNT; i++) {
        free(walk.layouts[i]);
    }
}
