/* The heights at which a vehicle may fly level over uneven ground: at least `ground-clearance`
 * above the highest ground, and at most `ceiling` above the lowest.
 *
 * The terrain's cells must hold heights above the datum, as terrain_lower leaves them. */
#pragma once

#include "core/config/fleet_defaults.h"
#include "core/flight/space.h"
#include "core/geo/terrain.h"

/* Heights above the datum. The band is empty if its floor is above its top, and both are NAN where
 * the terrain has no data. */
struct band {
    double floor_m;
    double top_m;
};

struct band band_over_range(const struct flight_limits *limits, struct terrain_range ground);

/* The ground that a vehicle may truly be over, while it believes itself to be within `radius_m` of
 * the convex hull of the places. */
struct terrain_range band_ground_under(const struct terrain *terrain,
                                       const struct geo_point *places, size_t count,
                                       double radius_m);

/* The same for a space, which need not be convex. */
struct terrain_range band_ground_under_space(const struct terrain *terrain,
                                             const struct cleared_space *space);

/* The range of two regions together. It has no data if either has none. */
struct terrain_range band_join_ground(struct terrain_range a, struct terrain_range b);
