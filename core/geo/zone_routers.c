#include "core/geo/zone_routers.h"

#include "core/base/memory.h"

static size_t count_reaching(const struct zones *zones, double height_m)
{
    size_t count = 0;

    FOR_EACH_ZONE (zone, zones) {
        count += zone_reaches(zone, height_m);
    }
    return count;
}

static void add_router(struct zone_routers *routers, double height_m)
{
    struct router **router = &routers->routers[count_reaching(&routers->zones, height_m)];

    *router = *router ? *router : router_new(&routers->zones, height_m);
}

void zone_routers_build(struct zone_routers *routers, const struct zones *zones, double lowest_m)
{
    zone_routers_release(routers);
    routers->zones = *zones;
    add_router(routers, lowest_m);
    FOR_EACH_ZONE (zone, zones) {
        add_router(routers, fmax(lowest_m, zone->top_m + ZONE_MARGIN_M));
    }
}

void zone_routers_release(struct zone_routers *routers)
{
    for (size_t i = 0; i < COUNT_OF(routers->routers); i++) {
        router_free(routers->routers[i]);
    }
    *routers = (struct zone_routers){ 0 };
}

struct router *zone_routers_at(const struct zone_routers *routers, double height_m)
{
    return routers ? routers->routers[count_reaching(&routers->zones, height_m)] : NULL;
}
