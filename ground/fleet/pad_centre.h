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

/* Where an order to go home lands the vehicle. The autopilot's own return goes to `vehicle->pad`.
 */
struct geo_point pad_centre_landing_place(const struct fleet_vehicle *vehicle);
