/* Where a vehicle could come straight down without landing on another aircraft, or on the pad to
 * which another aircraft will return. A vehicle that has no RTL height stops only at such spots. */
#pragma once

#include "core/geo/plane.h"
#include "vehicle/radio/neighbours.h"

/* A vehicle with no RTL height must reach the head of its claim, even from rest, in the 10 s before
 * its autopilot lands it for a dead computer. So it claims no further than this. */
#define LANDING_SPOTS_REACH_M 80.0

/* The places that are taken, as offsets on one plane. Zeroed, every spot is free. */
struct landing_spots {
    struct geo_offset taken[2 * MESH_MAX_SLOTS];
    size_t count;
    bool has_own;
    struct geo_offset own; /* where the vehicle is to land at home, which counts as free */
};

void landing_spots_gather(struct landing_spots *spots, const struct neighbours *neighbours,
                          const struct plane *plane);

bool landing_spots_is_free(const struct landing_spots *spots, struct geo_offset spot);

/* Whether a vehicle can fly the line from one free spot to the next, each within its reach. */
bool landing_spots_can_cross(const struct landing_spots *spots, struct geo_offset from,
                             struct geo_offset to);

/* Searches the line from the plane's origin along a bearing, from `first_m` towards `last_m`.
 * Returns the distance of the first free spot, or NAN if there is none. */
double landing_spots_find(const struct landing_spots *spots, double bearing_rad, double first_m,
                          double last_m);
