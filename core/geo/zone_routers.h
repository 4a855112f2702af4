/* Zones, with a router ready for any height. */
#pragma once

#include "core/geo/router.h"

/* Zeroed, it is empty. */
struct zone_routers {
    struct zones zones;
    struct router *routers[ZONES_MOST + 1]; /* by how many zones reach the height */
};

/* For heights from `lowest_m` up. */
void zone_routers_build(struct zone_routers *routers, const struct zones *zones, double lowest_m);
void zone_routers_release(struct zone_routers *routers);

/* NULL for straight lines, as when `chart` is NULL. */
struct router *zone_routers_at(const struct zone_routers *routers, double height_m);
