/* Points in rows and columns over an area. */
#pragma once

#include "core/site/site.h"

struct grid {
    double spacing_m;
    double bearing_deg; /* of its columns */
    double height_m;    /* 0 for none */
    const char *prefix; /* of the names, which go on with row and column */
};

/* Leaves out, with a note, those that the zones forbid. */
bool grid_lay(const struct grid *grid, const struct site_area *area, const struct zones *zones,
              struct site *site, struct error *err);
