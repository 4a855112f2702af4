/* Recognises column headings and property names as people and GIS programs write them. */
#pragma once

enum heading {
    HEADING_ID,
    HEADING_NAME,
    HEADING_LATITUDE,
    HEADING_LONGITUDE,
    HEADING_Y, /* in degrees or in a projection */
    HEADING_X,
    HEADING_YCOORD, /* the same, as QGIS adds them to a table that may have X and Y already */
    HEADING_XCOORD,
    HEADING_NORTHING, /* in a projection */
    HEADING_EASTING,
    HEADING_HEIGHT,
    HEADING_ABOVE_GROUND,
    HEADING_ALTITUDE,
    HEADING_KIND,
    HEADING_RADIUS,
    HEADING_DIAMETER,
    HEADING_TOP,
    HEADING_RING,
    HEADING_GEOMETRY, /* well-known text */
    HEADING_HEMISPHERE,
    HEADING_LITCHI, /* a heading that only the Litchi planner writes */
    HEADING_ALTITUDE_MODE,
    HEADING_NAME_LIKE, /* such as "asset_name" */
    HEADING_OTHER,
};

struct heading_meaning {
    enum heading heading;
    /* Converts the values to metres or degrees, according to the heading's unit. It is NAN if the
     * unit is unknown or names a hemisphere. */
    double scale;
};

/* Accepts English and Spanish. Ignores case, spaces and punctuation. A unit may follow the word,
 * with or without brackets. */
struct heading_meaning heading_parse(const char *text);
const char *heading_name(enum heading heading);
