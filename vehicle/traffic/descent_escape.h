/* Chooses the leg by which a vehicle leaves the column of a neighbour that is coming down unbidden.
 * Any other leg begins with a climb to the crossing height, which would lead towards that
 * neighbour. This leg is flown as low as is safe. */
#pragma once

#include "core/geo/zones.h"
#include "vehicle/separation/terrain_guard.h"
#include "vehicle/traffic/obstacles.h"

/* Returns the end of a straight leg at `height_m`, or GEO_NOWHERE if no leg improves matters. */
struct geo_point descent_escape_find(const struct obstacles *obstacles,
                                     const struct terrain_guard *terrain, double height_m);

/* The neighbours that may be escaping too, with bit N for vehicle N. An escape waits only for their
 * acknowledgements. That is safe because any other neighbour waits for this vehicle's
 * acknowledgement before it takes a claim, and the same status tells it of the escape. */
uint64_t descent_escape_others(const struct obstacles *obstacles);
