/* Fits the legs of a vehicle that shares heights to the terrain. */
#pragma once

#include "vehicle/separation/separation.h"
#include "vehicle/separation/terrain_guard.h"

/* Returns the goal's place if the vehicle could return from all of the way there. Otherwise it
 * returns a place on the way home from which that holds, or the pad itself: the ground has made
 * sure of the way from the pad to every goal. */
struct geo_point terrain_legs_choose_target(const struct terrain_guard *guard,
                                            struct geo_point start, const struct goal *goal);

/* The heights at which to fly a leg. The floor is never above the shared heights, and the band is
 * never empty: if the two limits conflict, the floor counts. */
struct band terrain_legs_band(const struct terrain_guard *guard, struct geo_point start,
                              struct geo_point end);
