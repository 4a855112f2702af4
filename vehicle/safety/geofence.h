/* The site's zones (fences and keep-out areas) on board. This module receives them from the ground,
 * uploads them to the autopilot, and plans routes round them. */
#pragma once

#include "core/geo/router.h"
#include "core/mesh/zone_transfer.h"
#include "vehicle/autopilot/autopilot.h"
#include "vehicle/common/control.h"

struct geofence {
    const struct vehicle_config *config;
    struct autopilot *autopilot;

    uint32_t announced_hash; /* of the zones that the ground has */
    struct zone_transfer incoming;

    uint32_t hash;     /* of the zones that this vehicle has; 0 for none */
    unsigned revision; /* rises each time that the zones change */
    struct zones zones;
    struct router *router; /* NULL if no zone reaches the cruise height */

    bool needs_upload;
    struct zones uploaded;
    bool
        is_upload_relaxed; /* an uploaded zone was moved or left out to keep clear of the vehicle */
};

/* An order's route, with the turns that take it round the zones. It leaves room in a mission for a
 * take-off and a hover. */
struct route {
    struct mesh_waypoint waypoints[AUTOPILOT_MAX_ITEMS - 2];
    size_t length;
};

void geofence_init(struct geofence *geofence, const struct vehicle_config *config,
                   struct autopilot *autopilot);
void geofence_release(struct geofence *geofence);

/* Both return true if the vehicle's zones have changed. */
bool geofence_hear_beacon(struct geofence *geofence, const struct mesh_beacon *beacon);
bool geofence_hear_part(struct geofence *geofence, const struct mesh_zones_part *part);

/* Call when the cruise height has changed, because other zones may reach it. */
void geofence_note_new_heights(struct geofence *geofence);

/* Tells the autopilot's rules what the zones require. geofence_tend does this too. */
void geofence_describe_site(const struct geofence *geofence);

/* Starts an upload to the autopilot when one is due. */
void geofence_tend(struct geofence *geofence, enum control control);

/* Whether the vehicle has the zones that the ground has announced. */
bool geofence_is_current(const struct geofence *geofence);

/* Whether the autopilot has the vehicle's zones, and would keep to them by itself. */
bool geofence_is_enforced(const struct geofence *geofence);

/* Plans from the vehicle's present position. Fails if the zones leave no route. */
bool geofence_plan_route(const struct geofence *geofence, const struct mesh_order *order,
                         struct route *route, struct error *err);
