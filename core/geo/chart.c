#include "core/geo/chart.h"

#include "core/base/memory.h"

static size_t count_reaching(const struct zones *zones, double height_m)
{
    size_t count = 0;

    FOR_EACH_ZONE (zone, zones) {
        count += zone_reaches(zone, height_m);
    }
    return count;
}

static void add_router(struct chart *chart, double height_m)
{
    struct router **router = &chart->routers[count_reaching(&chart->zones, height_m)];

    *router = *router ? *router : router_new(&chart->zones, height_m);
}

void chart_draw(struct chart *chart, const struct zones *zones, double lowest_m)
{
    chart_release(chart);
    chart->zones = *zones;
    add_router(chart, lowest_m);
    FOR_EACH_ZONE (zone, zones) {
        add_router(chart, fmax(lowest_m, zone->top_m + ZONE_MARGIN_M));
    }
}

void chart_release(struct chart *chart)
{
    for (size_t i = 0; i < COUNT_OF(chart->routers); i++) {
        router_free(chart->routers[i]);
    }
    *chart = (struct chart){ 0 };
}

struct router *chart_router(const struct chart *chart, double height_m)
{
    return chart ? chart->routers[count_reaching(&chart->zones, height_m)] : NULL;
}
