#include "core/import/ulog.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"

#define SIGNATURE "ULog\x01\x12\x35"

/* A message is its size in two bytes, a letter for its type, and its body. */
enum { FILE_HEADER_BYTES = 16, HEADER_BYTES = 3, MAX_BODY_BYTES = 65535 };

/* The body of the message 'B', which comes first. */
enum { FLAGS_BYTES = 40, INCOMPATIBLE_AT = 8, OFFSETS_AT = 16, OFFSET_COUNT = 3, HAS_APPENDED = 1 };

/* These are far above what PX4 writes. They bound the work, as formats may nest without end. */
enum { MAX_FORMATS = 1024, MAX_LAYOUTS = 32, MAX_DEPTH = 8, MAX_STEPS = 2000 };

struct span {
    const char *text;
    size_t length;
};

struct format {
    struct span name;
    struct span fields;
};

struct walk {
    struct recording *file;
    const struct log_topic *topics;
    void *context;
    const bool *ok;
    struct format formats[MAX_FORMATS];
    size_t format_count;
    struct log_layout layouts[MAX_LAYOUTS];
    size_t layout_count;
    bool is_subscribed[UINT16_MAX + 1];
    uint8_t layout_of[UINT16_MAX + 1]; /* counted from 1; 0 for a topic that nobody wants */
    struct log_layout single;          /* of the present string or value */
    int steps_left;
};

static const struct basic_type {
    const char *name;
    enum log_type type;
    size_t size;
} BASIC_TYPES[] = {
    { "int8_t", LOG_SIGNED, 1 },  { "uint8_t", LOG_UNSIGNED, 1 },  { "bool", LOG_UNSIGNED, 1 },
    { "int16_t", LOG_SIGNED, 2 }, { "uint16_t", LOG_UNSIGNED, 2 }, { "char", LOG_TEXT, 1 },
    { "int32_t", LOG_SIGNED, 4 }, { "uint32_t", LOG_UNSIGNED, 4 }, { "float", LOG_FLOAT, 4 },
    { "int64_t", LOG_SIGNED, 8 }, { "uint64_t", LOG_UNSIGNED, 8 }, { "double", LOG_FLOAT, 8 },
};

bool ulog_recognise(const struct recording *file)
{
    return file->length >= strlen(SIGNATURE) &&
           memcmp(file->bytes, SIGNATURE, strlen(SIGNATURE)) == 0;
}

static struct span after(struct span span, size_t count)
{
    count = count < span.length ? count : span.length;
    return (struct span){ span.text + count, span.length - count };
}

/* Returns the text before the separator, and leaves the text after it in *rest. */
static struct span split(struct span *rest, char separator)
{
    const char *found = memchr(rest->text, separator, rest->length);
    const struct span first = { rest->text, found ? (size_t)(found - rest->text) : rest->length };

    *rest = after(*rest, first.length + 1);
    return first;
}

static bool is_same(struct span a, struct span b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

static const struct format *find_format(const struct walk *walk, struct span name)
{
    for (size_t i = 0; i < walk->format_count; i++) {
        if (is_same(walk->formats[i].name, name)) {
            return &walk->formats[i];
        }
    }
    return NULL;
}

static size_t lay_out(struct walk *walk, struct span fields, struct log_layout *layout, int depth);

/* Reads a type such as "float[4]". The size is 0 if the type is not known. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it
static struct log_field read_type(struct walk *walk, struct span type, int depth)
{
    const struct span name = split(&type, '[');
    struct log_field field = { .type = LOG_OTHER, .count = type.length == 0, .divisor = 1 };

    for (; type.length && isdigit((unsigned char)*type.text) && field.count <= MAX_BODY_BYTES;
         type = after(type, 1)) {
        field.count = 10 * field.count + (size_t)(*type.text - '0');
    }
    for (const struct basic_type *basic = BASIC_TYPES; basic < BASIC_TYPES + COUNT_OF(BASIC_TYPES);
         basic++) {
        if (is_same(name, (struct span){ basic->name, strlen(basic->name) })) {
            field.type = basic->type;
            field.size = basic->size;
            return field;
        }
    }
    const struct format *nested = depth < MAX_DEPTH ? find_format(walk, name) : NULL;
    field.size = nested ? lay_out(walk, nested->fields, NULL, depth + 1) : 0;
    return field;
}

/* Reads fields such as "uint64_t timestamp;float[4] q;", and adds them to the layout unless that is
 * NULL. Returns their size, or 0 if a field is not understood. */
// NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it
static size_t lay_out(struct walk *walk, struct span fields, struct log_layout *layout, int depth)
{
    size_t offset = 0;

    while (fields.length > 0) {
        struct span name = split(&fields, ';');
        struct log_field field = read_type(walk, split(&name, ' '), depth);

        field.offset = offset;
        offset += field.size * field.count;
        if (--walk->steps_left < 0 || field.size == 0 || offset > MAX_BODY_BYTES) {
            return 0;
        }
        if (layout) {
            log_add_field(layout, name.text, name.length, field);
        }
    }
    return offset;
}

static void define_format(struct walk *walk, struct span body)
{
    const struct span name = split(&body, ':');

    if (walk->format_count < MAX_FORMATS && name.length <= UINT8_MAX) {
        walk->formats[walk->format_count++] = (struct format){ name, body };
    }
}

/* The body is the instance in one byte, the id in two, and the topic's name. */
static void subscribe(struct walk *walk, struct span body)
{
    const struct span name = after(body, 3);
    const struct log_topic *topic = log_find_topic(walk->topics, name.text, name.length);

    if (name.length == 0) {
        return;
    }
    size_t id = log_unsigned(body.text + 1, 2);
    walk->is_subscribed[id] = true;
    if (!topic || body.text[0] != 0 || walk->layout_count == MAX_LAYOUTS) {
        return;
    }
    const struct format *format = find_format(walk, name);
    struct log_layout *layout = &walk->layouts[walk->layout_count++];

    layout->topic = topic;
    walk->layout_of[id] = (uint8_t)walk->layout_count;
    walk->steps_left = MAX_STEPS;
    if (format) {
        lay_out(walk, format->fields, layout, 0);
    }
}

static void deliver(const struct walk *walk, const struct log_layout *layout, struct span data)
{
    if (layout->topic) {
        layout->topic->take(walk->context, &(struct log_record){ layout, data.text, data.length });
    }
}

static struct log_layout *begin_single(struct walk *walk, const char *topic)
{
    walk->single.topic = log_find_topic(walk->topics, topic, strlen(topic));
    walk->single.field_count = 0;
    return &walk->single;
}

/* The body is the length of a key, the key as a field of a format, and the value. */
static void take_value(struct walk *walk, struct span body)
{
    size_t key_length = body.length ? (uint8_t)*body.text : 0;
    struct log_layout *layout = begin_single(walk, ULOG_VALUE);

    if (key_length < body.length) {
        walk->steps_left = 1;
        lay_out(walk, (struct span){ body.text + 1, key_length }, layout, MAX_DEPTH);
        deliver(walk, layout, after(body, 1 + key_length));
    }
}

static void take_text(struct walk *walk, struct span body, size_t timestamp_at)
{
    struct log_layout *layout = begin_single(walk, ULOG_TEXT);
    size_t text_at = timestamp_at + sizeof(uint64_t);

    layout->fields[0] = (struct log_field){ "level", LOG_UNSIGNED, 0, 1, 1, 1 };
    layout->fields[1] = (struct log_field){ "timestamp", LOG_UNSIGNED, timestamp_at, 8, 1, 1 };
    layout->fields[2] =
        (struct log_field){ "text", LOG_TEXT, text_at, 1, after(body, text_at).length, 1 };
    layout->field_count = 3;
    deliver(walk, layout, body);
}

static void take_message(struct walk *walk, char type, struct span body)
{
    size_t layout = type == 'D' ? walk->layout_of[log_unsigned(body.text, 2)] : 0;

    if (layout) {
        deliver(walk, &walk->layouts[layout - 1], after(body, 2));
    } else if (type == 'F') {
        define_format(walk, body);
    } else if (type == 'A') {
        subscribe(walk, body);
    } else if (type == 'P' || type == 'I') {
        take_value(walk, body);
    } else if (type == 'L' || type == 'C') {
        take_text(walk, body, type == 'L' ? 1 : 3); /* 'C' has a tag of two bytes */
    }
}

/* Returns 0 unless a whole message seems to start here, with the next one after it. A letter that
 * we do not know is a newer kind of message. After damage, only data of a known topic is trusted.
 */
static size_t message_length(const struct walk *walk, struct span rest, bool is_lost)
{
    if (rest.length < HEADER_BYTES + 2 || !isupper((unsigned char)rest.text[2])) {
        return 0;
    }
    size_t length = HEADER_BYTES + log_unsigned(rest.text, 2);
    const struct span next = after(rest, length);
    bool is_known_data = length >= HEADER_BYTES + 2 &&
                         walk->is_subscribed[log_unsigned(rest.text + HEADER_BYTES, 2)];
    bool is_followed = next.length < HEADER_BYTES ||
                       (is_lost ? next.text[2] == 'D' : isupper((unsigned char)next.text[2]));

    return length <= rest.length && is_followed && (rest.text[2] == 'D' ? is_known_data : !is_lost)
               ? length
               : 0;
}

static void walk_section(struct walk *walk, struct span rest)
{
    for (bool is_lost = false; *walk->ok && rest.length > 0;) {
        size_t length = message_length(walk, rest, is_lost);

        is_lost = length == 0;
        if (is_lost) {
            walk->file->skipped_bytes++;
        } else {
            take_message(walk, rest.text[2],
                         after((struct span){ rest.text, length }, HEADER_BYTES));
        }
        recording_count_read(walk->file, length + is_lost);
        rest = after(rest, length + is_lost);
    }
}

bool ulog_walk(struct recording *file, const struct log_topic *topics, void *context,
               const bool *ok, struct error *err)
{
    const struct span whole = { file->bytes, file->length };
    const struct span first = after(whole, FILE_HEADER_BYTES);
    const char *flags = first.length >= HEADER_BYTES + FLAGS_BYTES && first.text[2] == 'B'
                            ? first.text + HEADER_BYTES
                            : NULL;
    uint64_t incompatible = flags ? log_unsigned(flags + INCOMPATIBLE_AT, 8) : 0;
    size_t start = FILE_HEADER_BYTES;

    if (incompatible > HAS_APPENDED) {
        return FAIL(err, ERROR_INVALID, "bad_log",
                    "it uses a newer ULog format than Bandada reads");
    }
    struct walk *walk = memory_new(1, sizeof *walk);
    walk->file = file;
    walk->topics = topics;
    walk->context = context;
    walk->ok = ok;
    file->skipped_bytes = 0;

    /* After a crash, PX4 appends its report to a log that may end in the middle of a message. */
    for (size_t i = 0; incompatible && i < OFFSET_COUNT; i++) {
        uint64_t end = log_unsigned(flags + OFFSETS_AT + 8 * i, 8);
        if (end > start && end <= file->length) {
            walk_section(walk, after((struct span){ file->bytes, end }, start));
            start = end;
        }
    }
    walk_section(walk, after(whole, start));
    free(walk);
    return true;
}
