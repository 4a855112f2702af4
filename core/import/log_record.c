#include "core/import/log_record.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"

const struct log_topic *log_find_topic(const struct log_topic *topics, const char *name,
                                       size_t length)
{
    for (; topics->name; topics++) {
        if (strlen(topics->name) == length && memcmp(topics->name, name, length) == 0) {
            return topics;
        }
    }
    return NULL;
}

void log_add_field(struct log_layout *layout, const char *name, size_t length,
                   struct log_field field)
{
    if (layout->field_count < LOG_MAX_FIELDS && length < sizeof field.name) {
        memcpy(field.name, name, length);
        field.name[length] = '\0';
        layout->fields[layout->field_count++] = field;
    }
}

static const struct log_field *find_field(const struct log_record *record, const char *name)
{
    const struct log_layout *layout = record->layout;

    for (size_t i = 0; i < layout->field_count; i++) {
        if (*layout->fields[i].name == *name && strcmp(layout->fields[i].name, name) == 0) {
            return &layout->fields[i];
        }
    }
    return NULL;
}

bool log_has(const struct log_record *record, const char *name)
{
    return find_field(record, name);
}

uint64_t log_unsigned(const char *bytes, size_t size)
{
    uint64_t value = 0;

    while (size > 0) {
        value = value << 8 | (uint8_t)bytes[--size];
    }
    return value;
}

/* The last cell takes the rest of the line, because a message may have commas. */
static size_t find_cell(const struct log_record *record, const struct log_field *field,
                        const char **text)
{
    const char *end = record->bytes + record->length;
    const char *comma = memchr(record->bytes, ',', record->length);

    *text = record->bytes;
    for (size_t i = 0; i < field->offset; i++) {
        if (!comma) {
            return 0;
        }
        *text = comma + 1;
        comma = memchr(*text, ',', (size_t)(end - *text));
    }
    *text += *text < end && **text == ' ';

    bool is_last = field->offset + 1 == record->layout->field_count;
    return (size_t)((comma && !is_last ? comma : end) - *text);
}

static double cell_number(const struct log_record *record, const struct log_field *field)
{
    char copy[40] = "";
    const char *text;
    size_t length = find_cell(record, field, &text);
    double value;

    memcpy(copy, text, length < sizeof copy ? length : 0);
    return text_to_real(copy, &value) ? value : NAN;
}

static double decode(enum log_type type, uint64_t bits, size_t size)
{
    const union {
        uint32_t bits;
        float value;
    } single = { (uint32_t)bits };
    const union {
        uint64_t bits;
        double value;
    } twice = { bits };

    switch (type) {
    case LOG_UNSIGNED:
        return (double)bits;
    case LOG_SIGNED:
        return size == sizeof bits
                   ? (double)(int64_t)bits
                   : (double)bits - ldexp((double)(2 * bits >> 8 * size), 8 * (int)size);
    case LOG_FLOAT:
        return size == sizeof(float) ? single.value : twice.value;
    default:
        return NAN;
    }
}

double log_item(const struct log_record *record, const char *name, size_t index)
{
    const struct log_field *field = find_field(record, name);

    if (field && field->type == LOG_CELL) {
        return cell_number(record, field);
    }
    if (!field || index >= field->count ||
        field->offset + (index + 1) * field->size > record->length) {
        return NAN;
    }
    uint64_t bits = log_unsigned(record->bytes + field->offset + index * field->size, field->size);
    return decode(field->type, bits, field->size) / field->divisor;
}

double log_number(const struct log_record *record, const char *name)
{
    return log_item(record, name, 0);
}

double log_either(const struct log_record *record, const char *name, const char *old_name)
{
    return log_number(record, log_has(record, name) ? name : old_name);
}

size_t log_text(const struct log_record *record, const char *name, const char **text)
{
    const struct log_field *field = find_field(record, name);

    *text = "";
    if (field && field->type == LOG_CELL) {
        return find_cell(record, field, text);
    }
    if (!field || field->type != LOG_TEXT || field->offset + field->count > record->length) {
        return 0;
    }
    *text = record->bytes + field->offset;
    return strnlen(*text, field->count);
}
