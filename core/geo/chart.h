/* Zones, with a router ready for any height. */
#pragma once

#include "core/geo/router.h"

/* Zeroed, it is empty. */
struct chart {
    struct zones zones;
    struct router *routers[ZONES_MOST + 1]; /* by how many zones reach the height */
};

/* For heights from `lowest_m` up. */
void chart_draw(struct chart *chart, const struct zones *zones, double lowest_m);
void chart_release(struct chart *chart);

/* NULL for straight lines, as when `chart` is NULL. */
struct router *chart_router(const struct chart *chart, double height_m);
