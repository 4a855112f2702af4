/* A record of a log that describes its own layouts, as ArduPilot's and PX4's do. Fields are read by
 * name, because their order and types change between versions of the firmware. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LOG_NAME_BYTES = 48, LOG_MAX_FIELDS = 128 };

enum log_type {
    LOG_SIGNED,
    LOG_UNSIGNED,
    LOG_FLOAT,
    LOG_TEXT,
    LOG_OTHER,
    LOG_CELL, /* in a line of text, between commas; `offset` counts the cells before it */
};

struct log_field {
    char name[LOG_NAME_BYTES];
    enum log_type type;
    size_t offset;
    size_t size; /* of one item, if the field is an array of numbers */
    size_t count;
    double divisor;
};

struct log_record {
    const struct log_layout *layout;
    const char *bytes; /* little-endian */
    size_t length;
};

/* A kind of record that a reader wants. A list of topics ends with a NULL name. */
struct log_topic {
    const char *name;
    void (*take)(void *context, const struct log_record *record);
};

struct log_layout {
    const struct log_topic *topic;
    size_t field_count;
    struct log_field fields[LOG_MAX_FIELDS];
};

/* Returns NULL unless the list has a topic of that name, which need not be terminated. */
const struct log_topic *log_find_topic(const struct log_topic *topics, const char *name,
                                       size_t length);

/* A field that does not fit in the layout, or has too long a name, is left out. */
void log_add_field(struct log_layout *layout, const char *name, size_t length,
                   struct log_field field);

bool log_has(const struct log_record *record, const char *name);

/* These return NAN if the record has no such number. */
double log_number(const struct log_record *record, const char *name);
double log_item(const struct log_record *record, const char *name, size_t index);

/* For a field that has been renamed. */
double log_either(const struct log_record *record, const char *name, const char *old_name);

/* Returns the length of the text, which is not terminated; 0 if the record has none. */
size_t log_text(const struct log_record *record, const char *name, const char **text);

uint64_t log_unsigned(const char *bytes, size_t size);
