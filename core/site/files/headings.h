/* Recognises column headings and property names as people type them. */
#pragma once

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
    HEADING_LITCHI, /* a heading that only the Litchi planner writes */
    HEADING_OTHER,
};

/* Accepts English and Spanish. Ignores case, spaces, punctuation and any unit in brackets. */
enum heading heading_parse(const char *text);
const char *heading_name(enum heading heading);

/* Returns the factor that converts the values under a heading to metres or degrees, according to
 * the unit in its brackets. Returns NAN if the unit is unknown or names a hemisphere. */
double heading_unit_scale(const char *heading);
