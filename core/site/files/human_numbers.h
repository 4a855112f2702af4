/* Parses numbers and coordinates as people type them. Each function returns false if it cannot. */
#pragma once

#include <stdbool.h>

/* Accepts a decimal point or a decimal comma, but no thousands separator. */
bool human_number_parse(const char *text, double *value);

/* Also accepts a trailing "m". */
bool human_number_parse_metres(const char *text, double *metres);

/* Accepts decimal degrees, or degrees, minutes and seconds, with or without a hemisphere letter. */
bool human_number_parse_degrees(const char *text, bool is_latitude, double *degrees);
