/* Choosing the next straight leg of a vehicle at rest: towards its goal, or out of another's way.
 */
#pragma once

#include "core/geo/router.h"
#include "vehicle/traffic/obstacles.h"

struct wayfarer {
    const struct scene *scene;
    struct router *router;
    struct geo_point start;
    double low_m;
    uint32_t priority;
};

/* The goal, the next turn round the zones, or a place from which to pass those that will not move.
 * NAN if the zones leave no way. */
struct geo_point ways_towards(const struct wayfarer *wayfarer, struct geo_point goal);

/* What it must get away from: where a blind vehicle may come, or else the highest wish above its
 * own rank. NULL if it may stay. */
const struct obstacle *ways_find_threat(const struct wayfarer *wayfarer, const struct claim *held);

/* Clear of all that, and on the side of `goal` if that is a place. NAN if it cannot move. */
struct geo_point ways_find_refuge(const struct wayfarer *wayfarer, const struct obstacle *threat,
                                  struct geo_point goal);
