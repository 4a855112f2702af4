/* The shape of the ground: a grid of square cells, each with the altitudes of the ground in it. */
#pragma once

#include "core/base/error.h"
#include "core/geo/plane.h"

enum { TERRAIN_MAX_CELLS = 512 * 512 };

/* All three are NAN where the elevation model has no data. */
struct terrain_cell {
    float mean_m;
    float low_m;
    float high_m;
};

/* The cells run row by row from the south-west, and the plane's origin is the outer corner of the
 * first cell. A zeroed terrain has no cells, and so no data anywhere. */
struct terrain {
    struct plane plane;
    double cell_m;
    size_t rows;
    size_t columns;
    struct terrain_cell *cells;
};

/* The lowest and the highest ground in a region. Both are NAN if any of it has no data. */
struct terrain_range {
    double low_m;
    double high_m;
};

/* Makes a terrain whose cells have no data yet. */
bool terrain_create(struct terrain *terrain, struct geo_point south_west, double cell_m,
                    size_t rows, size_t columns, struct error *err);
void terrain_free(struct terrain *terrain);

/* Sets every cell from a function that gives the altitude of the ground at a place. */
void terrain_fill(struct terrain *terrain, double (*altitude_m)(void *context, struct geo_point),
                  void *context);

/* Subtracts the datum's altitude from every cell, which then holds heights above the datum. */
void terrain_lower(struct terrain *terrain, double datum_m);

/* The altitude of the ground, interpolated between the cells' centres; or NAN. */
double terrain_altitude_m(const struct terrain *terrain, struct geo_point place);

/* The range within `margin_m` of the convex hull of the places. One place is a column, two are a
 * leg, and three are a clearance. Whole cells count, so the range is never too narrow. */
struct terrain_range terrain_range_over(const struct terrain *terrain,
                                        const struct geo_point *places, size_t count,
                                        double margin_m);
