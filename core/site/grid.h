/* Generates a survey grid: points in rows and columns over an area. */
#pragma once

#include "core/site/site.h"

struct grid {
    double spacing_m;
    double bearing_deg; /* the direction of the columns */
    double height_m;    /* 0 for none */
    double height_above_ground_m;
    const char *prefix; /* each point's name is this prefix, then its row and column */
};

/* Adds the grid's points to the site. Points that the zones forbid are left out, and the site gets
 * a note about them. */
bool grid_lay(const struct grid *grid, const struct site_area *area, const struct zones *zones,
              struct site *site, struct error *err);
