/* Keeps a pad from wandering. A vehicle lands where its GPS says that it took off, so each flight
 * would move it by the change in the GPS error. The ground therefore remembers the pad's centre,
 * which is where the crew put the vehicle, and aims each landing back towards it. */
#pragma once

#include "ground/fleet/fleet_vehicle.h"

/* Call before the vehicle takes `status` in place of its previous status. */
void pad_centre_hear(struct fleet_vehicle *vehicle, const struct mesh_status *status);

/* Makes the place where a parked vehicle stands the centre of its pad. */
void pad_centre_reset(struct fleet_vehicle *vehicle);

/* Call after the pad has been learned. */
void pad_centre_tend(struct fleet_vehicle *vehicle);

struct geo_point pad_centre_of(const struct fleet_vehicle *vehicle);

/* Whether the autopilot's own returns have taken the vehicle so far that it must be put back. */
bool pad_centre_is_too_far(const struct fleet_vehicle *vehicle);

/* The place nearest to the centre that is within `reach_m` of `vehicle->pad`, where the vehicle
 * took off and where the autopilot's own return goes. */
struct geo_point pad_centre_aim(const struct fleet_vehicle *vehicle, double reach_m);

/* A landing is aimed between these two places (airspace_landing_aim). A vehicle takes off only if
 * there is room to land at the nearest. */
struct geo_point pad_centre_nearest_aim(const struct fleet_vehicle *vehicle);
struct geo_point pad_centre_farthest_aim(const struct fleet_vehicle *vehicle);
