/* Headings and numbers as people type them. */
#pragma once

#include <stdbool.h>

enum heading {
    HEADING_ID,
    HEADING_NAME,
    HEADING_LATITUDE,
    HEADING_LONGITUDE,
    HEADING_X,
    HEADING_Y,
    HEADING_HEIGHT,
    HEADING_ALTITUDE,
    HEADING_KIND,
    HEADING_RADIUS,
    HEADING_TOP,
    HEADING_RING,
    HEADING_PROJECTED, /* such as an easting */
    HEADING_HEMISPHERE,
    HEADING_LITCHI, /* one that only that planner writes */
    HEADING_OTHER,
};

/* In English or Spanish, in any case, whatever its spaces and signs, and with any unit in brackets.
 */
enum heading typed_heading(const char *text);
const char *heading_name(enum heading heading);

/* What the values under a heading must be multiplied by, for the unit in its brackets; NAN if that
 * is one that we do not know, or a hemisphere. */
double typed_scale(const char *heading);

/* With a decimal point or comma, and no separator of thousands. */
bool typed_number(const char *text, double *value);

/* That, perhaps with an m after it. */
bool typed_metres(const char *text, double *metres);

/* A number, or degrees, minutes and seconds, with or without the letter of a hemisphere. */
bool typed_degrees(const char *text, bool is_latitude, double *degrees);
