#include "core/geo/zone_routers.h"

#include <stdlib.h>

#include "core/base/memory.h"

static size_t count_reaching(const struct zones *zones, double height_m)
{
    size_t count = 0;

    FOR_EACH_ZONE (zone, zones) {
        count += zone_reaches(zone, height_m);
    }
    return count;
}

void zone_routers_set(struct zone_routers *routers, const struct zones *zones)
{
    zone_routers_release(routers);
    routers->zones = *zones;
    routers->routers = memory_new(ZONES_MAX + 1, sizeof(struct router *));
}

void zone_routers_build_all(const struct zone_routers *routers)
{
    zone_routers_at(routers, -INFINITY);
    FOR_EACH_ZONE (zone, &routers->zones) {
        zone_routers_at(routers, zone->top_m + ZONE_MARGIN_M);
    }
}

void zone_routers_release(struct zone_routers *routers)
{
    for (size_t i = 0; routers->routers && i <= ZONES_MAX; i++) {
        router_free(routers->routers[i]);
    }
    free(routers->routers);
    *routers = (struct zone_routers){ 0 };
}

struct router *zone_routers_at(const struct zone_routers *routers, double height_m)
{
    if (!routers || !routers->routers) {
        return NULL;
    }
    struct router **router = &routers->routers[count_reaching(&routers->zones, height_m)];

    *router = *router ? *router : router_new(&routers->zones, height_m);
    return *router;
}
