/* Converts a reading between the spellings and multiples of its unit, where that is certain. */
#pragma once

#include <stdbool.h>

/* The converted value is `value * scale + offset`. */
struct unit_conversion {
    double scale;
    double offset;
};

/* Returns false unless the two units are known to measure the same thing, or are the same unit. */
bool units_find_conversion(const char *from, const char *to, struct unit_conversion *conversion);
