/* Where a vehicle could come straight down without landing on another aircraft, or on the pad to
 * which another aircraft will return. A vehicle that has no RTL height stops only at such spots. */
#pragma once

#include "core/geo/plane.h"
#include "vehicle/radio/neighbours.h"

/* The places that are taken, as offsets on one plane. Zeroed, every spot is free. */
struct landing_spots {
    struct geo_offset taken[2 * MESH_MAX_SLOTS];
    size_t count;
};

void landing_spots_gather(struct landing_spots *spots, const struct neighbours *neighbours,
                          const struct plane *plane);

bool landing_spots_is_free(const struct landing_spots *spots, struct geo_offset spot);

/* Searches the line from the plane's origin along a bearing, from `first_m` towards `last_m`.
 * Returns the distance of the first free spot, or NAN if there is none. */
double landing_spots_find(const struct landing_spots *spots, double bearing_rad, double first_m,
                          double last_m);
