/* Readings of one magnitude as they were gathered, each in the unit that its sensor sent. */
#pragma once

#include "core/field/readings.h"

enum { READING_SET_MAX_UNITS = 32 };

struct gathered_reading {
    struct field_reading reading;
    uint8_t unit; /* an index in `units` */
    bool is_fixed;
};

/* A zeroed set is empty. */
struct reading_set {
    struct gathered_reading *items;
    size_t count;
    size_t capacity;
    struct unit_votes {
        char *unit;
        double votes;
    } units[READING_SET_MAX_UNITS];
    size_t unit_count;
    size_t other_unit_count; /* readings that were left out for their unit */
};

/* The reading gives `votes` to its unit, for reading_set_commonest_unit. */
void reading_set_add(struct reading_set *set, const struct field_reading *reading, const char *unit,
                     bool is_fixed, double votes);

/* Of the group of convertible units that has the most votes, returns the unit that has the most.
 * Returns "" for an empty set. The set owns the text. */
const char *reading_set_commonest_unit(const struct reading_set *set);

/* Converts the values, and takes out the readings that cannot be converted. The readings' own
 * `unit` means nothing afterwards. */
void reading_set_convert(struct reading_set *set, const char *unit);

/* Puts the oldest first. The order does not depend on the order of arrival. */
void reading_set_sort(struct reading_set *set);

void reading_set_release(struct reading_set *set);
