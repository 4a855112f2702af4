/* Describes a vehicle's flight through some points as seen from the side, for a preview. */
#pragma once

#include "core/base/json.h"
#include "ground/checks/battery.h"

/* Returns a new list of {"distance", "ground", "height", "pointId"}, from the pad and back to it.
 * The site must have terrain, and the vehicle must be able to reach each of the points. */
json_t *route_profile_describe(const struct battery *battery, const struct fleet_vehicle *vehicle,
                               const struct open_point *const *points, size_t count);
