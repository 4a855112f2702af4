/* Parallel rows across an area, for grids of points and for lines to fly. Spots are in metres, on a
 * plane that is rotated so that the rows run east. */
#pragma once

#include "core/site/site.h"

struct rows {
    const struct site_area *area; /* borrowed */
    double bearing_deg;           /* the true bearing of the plane's north */
    struct plane plane;
    struct geo_offset *corners;
    struct geo_offset least;
    struct geo_offset most;
    double *crossings;
};

struct rows rows_across(const struct site_area *area, double bearing_deg);
void rows_release(struct rows *rows);

/* Fills `rows->crossings` with where a row crosses the area's edges, from west to east, and returns
 * their number. The row is inside the area between the first and second crossing, the third and
 * fourth, and so on. `north_m` must lie between the area's bounds. */
size_t rows_find_crossings(struct rows *rows, double north_m);

/* Rounded to about a centimetre. */
struct geo_point rows_place(const struct rows *rows, struct geo_offset spot);
