/* A set of zones, with a router prepared for every height. */
#pragma once

#include "core/geo/router.h"

/* A zeroed struct is empty. It owns its routers. */
struct zone_routers {
    struct zones zones;
    struct router *routers[ZONES_MAX + 1]; /* indexed by how many zones reach the height */
};

/* Replaces the zones, and prepares routers for all heights from `lowest_m` up. */
void zone_routers_build(struct zone_routers *routers, const struct zones *zones, double lowest_m);
void zone_routers_release(struct zone_routers *routers);

/* Returns NULL, which means straight lines, if no zone reaches the height or `routers` is NULL. */
struct router *zone_routers_at(const struct zone_routers *routers, double height_m);
