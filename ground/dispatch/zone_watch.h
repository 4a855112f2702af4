/* Applies changes of the site's zones to the flights under way. It stops the vehicles that lack the
 * current zones, and recalls the vehicles that do not get them or are caught on the wrong side. */
#pragma once

#include "ground/airspace/airspace.h"
#include "ground/assign/active_missions.h"
#include "ground/dispatch/terrain_watch.h"

struct zone_watch {
    const struct fleet_state *fleet;
    struct store *store;
    struct journal *journal;
    struct site_zones *zones;
    const struct airspace *airspace;
    struct active_missions *missions;
    struct terrain_watch *terrain;

    bool is_reloading;
    int64_t reload_ms;
};

/* Has the store read the site's pads, zones and terrain, and then applies any change. */
void zone_watch_reload(struct zone_watch *watch);
void zone_watch_reload_when_due(struct zone_watch *watch);

void zone_watch_check(const struct zone_watch *watch, struct fleet_vehicle *vehicle);
