/* Parses numbers and coordinates as people type them. Each function returns false if it cannot. */
#pragma once

#include <stdbool.h>

/* Accepts a decimal point or a decimal comma, but no thousands separator. */
bool human_number_parse(const char *text, double *value);

/* Also accepts a trailing unit, such as "m" or "ft". A bare number is in units of `unit_m`. */
bool human_number_parse_length(const char *text, double unit_m, double *metres);

/* The metres in a unit of length, whatever its letters' case. NAN for an unknown unit. */
double human_number_unit_m(const char *unit);

/* Accepts decimal degrees, or degrees, minutes and seconds, with or without a hemisphere letter. */
bool human_number_parse_degrees(const char *text, bool is_latitude, double *degrees);

/* Whether a length such as "1,500" is in doubt, because `sample`, another number of the same file,
 * has the other decimal mark. */
bool human_number_may_have_thousands(const char *text, const char *sample);
