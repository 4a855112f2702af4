/* Chooses the next straight leg for a vehicle at rest: towards its goal, or out of another
 * vehicle's way. It tries points on rings round the vehicle, and takes the point with the lowest
 * cost. */
#pragma once

#include "core/geo/router.h"
#include "vehicle/separation/terrain_guard.h"
#include "vehicle/traffic/obstacles.h"

struct leg_search {
    const struct obstacles *obstacles;
    struct router *router;
    struct geo_point start;
    double low_m; /* the height at which the leg will be flown */
    uint32_t priority;
    const struct terrain_guard *terrain;
};

/* Returns the end of the leg. That is the goal, the next turn round the zones, or a detour past
 * vehicles that will not move. Returns GEO_NOWHERE if the zones leave no route. */
struct geo_point next_leg_towards(const struct leg_search *search, struct geo_point goal);

/* Returns the obstacle that the vehicle must move away from, or NULL if it may stay. An
 * uncontrolled vehicle comes first, and then the requested claim with the highest priority above
 * its own. */
const struct obstacle *next_leg_find_threat(const struct leg_search *search,
                                            const struct claim *held);

/* Returns a place that is clear of every threat, preferably towards `goal`, which may be
 * GEO_NOWHERE. Returns GEO_NOWHERE if the vehicle cannot move. */
struct geo_point next_leg_find_refuge(const struct leg_search *search,
                                      const struct obstacle *threat, struct geo_point goal);
