/* The ground's copy of the site's zones (the fence and the keep-out areas) and pads.
 * dispatch/zone_watch.c applies a change of zones to the flights that are under way. */
#pragma once

#include "core/geo/zone_routers.h"
#include "core/mesh/zone_transfer.h"
#include "ground/record/store.h"

struct site_zones {
    const struct fleet_state *fleet;
    struct store *store;

    int64_t revision;
    struct zone_routers routers;
    struct zone_transfer transfer; /* Its hash is 0 if the site has never had a zone. */
};

/* Reads the pads and zones from the database. *has_changed says whether a zone's shape changed. */
bool site_zones_reload(struct site_zones *zones, bool *has_changed, struct error *err);
void site_zones_release(struct site_zones *zones);

/* The router for the vehicle's cruise height. NULL means that routes are straight. */
struct router *site_zones_router(const struct site_zones *zones,
                                 const struct fleet_vehicle *vehicle);

/* How far inside the permitted airspace a place is. The distance is negative outside. */
double site_zones_margin_m(const struct site_zones *zones, struct geo_point place, double height_m);

/* Whether the ground at this place is out of bounds, or too near a boundary to land on. */
bool site_zones_forbid_landing(const struct site_zones *zones, struct geo_point place);

/* Whether the vehicle's computer has received the current zones. */
bool site_zones_are_received(const struct site_zones *zones, const struct fleet_vehicle *vehicle);

/* Whether the vehicle's autopilot has the current zones too, so that the vehicle may fly. */
bool site_zones_are_acknowledged(const struct site_zones *zones,
                                 const struct fleet_vehicle *vehicle);
