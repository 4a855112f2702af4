/* A set of zones, with a router for every height. */
#pragma once

#include "core/geo/router.h"

/* A zeroed struct is empty. It owns its routers. */
struct zone_routers {
    struct zones zones;
    struct router **routers; /* indexed by how many zones reach the height */
};

/* Replaces the zones. Each router is built when it is first asked for. */
void zone_routers_set(struct zone_routers *routers, const struct zones *zones);

/* Builds every router now, for a user that must not wait for one later. */
void zone_routers_build_all(const struct zone_routers *routers);

void zone_routers_release(struct zone_routers *routers);

/* Returns NULL, which means straight lines, if no zone reaches the height or `routers` is NULL. */
struct router *zone_routers_at(const struct zone_routers *routers, double height_m);
