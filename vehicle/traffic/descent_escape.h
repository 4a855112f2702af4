/* Chooses the leg by which a vehicle leaves the column of a neighbour that is coming down unbidden.
 * Any other leg begins with a climb to the crossing height, which would lead towards that
 * neighbour. This leg is flown as low as is safe. */
#pragma once

#include "core/geo/zones.h"
#include "vehicle/traffic/obstacles.h"

/* Returns the end of a straight leg at `height_m`, or GEO_NOWHERE if no leg improves matters. */
struct geo_point descent_escape_find(const struct obstacles *obstacles, const struct zones *zones,
                                     double height_m);
