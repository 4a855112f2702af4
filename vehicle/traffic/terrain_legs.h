/* Fits the legs of a vehicle that shares heights to the terrain. */
#pragma once

#include "vehicle/separation/terrain_guard.h"
#include "vehicle/traffic/course.h"

/* Returns the goal's place if the vehicle could return from all of the way there. Otherwise it
 * returns a place on the way home from which that holds, or the pad itself: the ground has made
 * sure of the way from the pad to every goal. */
struct geo_point terrain_legs_choose_target(const struct terrain_guard *guard,
                                            struct geo_point start, const struct goal *goal);

/* Sets the heights for the leg that has just been chosen. */
void terrain_legs_fit_heights(const struct terrain_guard *guard, struct geo_point start,
                              struct course *course);
