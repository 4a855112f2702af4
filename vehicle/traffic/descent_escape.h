/* Chooses the leg by which a vehicle leaves the column of a neighbour that is coming down unbidden.
 * Any other leg begins with a climb to the crossing height, which would lead towards that
 * neighbour. This leg is flown as low as is safe.
 *
 * An aircraft that is adrift has a chain of columns, which shifts with each status. From inside the
 * chain, every way out leads nearer to some column. So the chain refuses no claim of an escape, and
 * the legs are judged instead by how near the two aircraft would be at each moment. */
#pragma once

#include "core/geo/zones.h"
#include "vehicle/separation/terrain_guard.h"
#include "vehicle/traffic/obstacles.h"

/* Returns the end of a straight leg at `height_m`, or GEO_NOWHERE if no leg improves matters. */
struct geo_point descent_escape_find(const struct obstacles *obstacles,
                                     const struct terrain_guard *terrain, double height_m);

/* The id of an aircraft adrift whose columns are too near the span, or 0. */
uint32_t descent_escape_find_drift(const struct obstacles *obstacles, const struct span *span);

/* The escape that a moving vehicle can fly without stopping first: to the head of its claim, or
 * further along the same line. Returns its end, or GEO_NOWHERE if it is safer to brake.
 * `prefers_to_fly` decides where the two are about equal. */
struct geo_point descent_escape_find_ahead(const struct obstacles *obstacles,
                                           const struct terrain_guard *terrain,
                                           const struct claim *held, double speed_m_s,
                                           bool prefers_to_fly);

/* Whether newer word of a drift makes it much safer to stop than to finish the escape. */
bool descent_escape_has_gone_wrong(const struct obstacles *obstacles, const struct claim *held,
                                   double speed_m_s);

/* The neighbours that may be escaping too, with bit N for vehicle N. An escape waits only for their
 * acknowledgements. That is safe because any other neighbour waits for this vehicle's
 * acknowledgement before it takes a claim, and the same status tells it of the escape. */
uint64_t descent_escape_others(const struct obstacles *obstacles);
