/* The zones as this vehicle holds them: taken from the ground, given to the autopilot, and steered
 * round. */
#pragma once

#include "core/geo/router.h"
#include "core/mesh/zone_transfer.h"
#include "vehicle/autopilot/link.h"

struct fence {
    uint32_t announced_hash; /* by the ground */
    struct zone_transfer incoming;

    uint32_t hash;
    struct zones zones;
    struct router *router;
    bool is_news;   /* to the protocol that is running */
    bool is_unsent; /* to the autopilot */
    struct zones sent;
    bool is_eased; /* what was sent gives way to where we were */
};

/* An order's route with the turns that keep it to the zones. There is room for a take-off and a
 * hover besides. */
struct route {
    struct mesh_waypoint waypoints[AUTOPILOT_MAX_ITEMS - 2];
    size_t length;
};

struct vehicle;

void fence_hear_beacon(struct vehicle *vehicle, const struct mesh_beacon *beacon);
void fence_hear_part(struct vehicle *vehicle, const struct mesh_zones_part *part);
void fence_tend(struct vehicle *vehicle);

/* Whether it holds the zones that the ground has announced. */
bool fence_is_current(const struct vehicle *vehicle);

/* Whether the autopilot has been given those that it holds, and would keep to them by itself. */
bool fence_is_enforced(const struct vehicle *vehicle);

/* From where it is now. */
bool fence_plan_route(struct vehicle *vehicle, struct route *route, struct error *err);
