/* Covers an area with parallel lines, back and forth. The lines run along the area's longest edge,
 * and stop short of the zones that they would enter. */
#pragma once

#include "core/site/site.h"

struct area_line {
    struct geo_point from;
    struct geo_point to;
    bool follows_on; /* It is a short, clear flight from the end of the line before. */
};

/* In the order of flying. The caller frees `items`. */
struct area_lines {
    struct area_line *items;
    size_t count;
    size_t capacity;
};

struct area_sweep {
    double spacing_m;
    const struct zones *zones;
    double height_m; /* The lowest at which the lines are flown. */
    double radius_m; /* How far from a line the vehicle may go. */
};

/* Fails if there would be no lines, or too many. The message is worded to follow the area's name.
 */
bool area_lines_lay(const struct site_area *area, const struct area_sweep *sweep,
                    struct area_lines *lines, struct error *why);
