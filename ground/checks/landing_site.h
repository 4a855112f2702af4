/* Notices a vehicle that has landed away from its pad. Its pad-height setting describes the pad, so
 * it may take off from the new place only if that place is level with the pad. A vehicle that
 * somebody has carried to a new place is another matter: they have chosen a new pad. */
#pragma once

#include "ground/fleet/fleet_vehicle.h"

/* Call with each new status, before the vehicle's pad is learnt from it. */
void landing_site_hear(struct fleet_vehicle *vehicle);

/* Whether the vehicle stands where it landed, and its pad-height may be wrong there. */
bool landing_site_is_in_doubt(const struct fleet_vehicle *vehicle);
