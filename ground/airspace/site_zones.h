/* The ground's copy of the site's zones (the fence and the keep-out areas) and pads.
 * dispatch/zone_watch.c applies a change of zones to the flights that are under way. */
#pragma once

#include "core/flight/space.h"
#include "core/geo/outlines.h"
#include "core/geo/zone_routers.h"
#include "core/mesh/zone_transfer.h"
#include "core/site/site.h"
#include "ground/fleet/fleet_state.h"

struct site_zones {
    const struct fleet_state *fleet;

    double elevation_m; /* Of the datum, or NAN. */
    int64_t revision;
    struct zone_routers routers;
    struct zone_transfer transfer; /* Its hash is 0 if the site has never had a zone. */
    struct outlines drawn;         /* Empty unless the zones are a simplification of these. */
};

/* What a reading of the database has found. */
struct site_zones_update {
    struct site site; /* Only its pads and its elevation. */
    int64_t revision;
    struct zone_transfer transfer;
    struct zone_routers routers; /* With routers only if a zone's shape has changed. */
    struct outlines drawn;       /* Only if the revision has changed. */
};

/* Returns an update that changes no zone. Release it in the end. */
struct site_zones_update site_zones_begin_update(const struct site_zones *zones);
void site_zones_release_update(struct site_zones_update *update);

/* Reads the pads and zones. This is for a task of the store. */
bool site_zones_read(struct site_zones_update *update, const struct ground_config *config,
                     struct db *db, struct error *err);

/* Takes over the update's routers. Returns whether a zone's shape has changed. */
bool site_zones_apply(struct site_zones *zones, struct site_zones_update *update);

void site_zones_release(struct site_zones *zones);

/* The router for the vehicle's cruise height. NULL means that routes are straight. */
struct router *site_zones_router(const struct site_zones *zones,
                                 const struct fleet_vehicle *vehicle);

/* How far inside the permitted airspace a place is. The distance is negative outside. */
double site_zones_margin_m(const struct site_zones *zones, struct geo_point place, double height_m);

/* The zones have refused a space at this height, for the reason in `why`. If the site's areas as
 * they were drawn would allow the space, this adds that to the reason. */
void site_zones_explain(const struct site_zones *zones, const struct cleared_space *space,
                        double height_m, struct error *why);

/* Whether the ground at this place is out of bounds, or too near a boundary to land on. */
bool site_zones_forbid_landing(const struct site_zones *zones, struct geo_point place);

/* Whether the vehicle's computer has received the current zones. */
bool site_zones_are_received(const struct site_zones *zones, const struct fleet_vehicle *vehicle);

/* Whether the vehicle's autopilot has the current zones too, so that the vehicle may fly. */
bool site_zones_are_acknowledged(const struct site_zones *zones,
                                 const struct fleet_vehicle *vehicle);
