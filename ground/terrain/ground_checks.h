/* What the terrain says about the place where a vehicle stands, or is to land. */
#pragma once

#include "ground/fleet/fleet_state.h"

/* Call this with each new status. It compares a landed vehicle's pad-height with the terrain. */
void ground_checks_review_pad(const struct fleet_state *fleet, struct fleet_vehicle *vehicle);

/* Whether the vehicles are real, and the site has no model and is not declared flat. */
bool ground_checks_is_ground_unknown(const struct fleet_state *fleet);

/* These say why a parked vehicle stays down, in words that follow "Vehicle N"; or NULL. The first
 * holds for any lift. */
const char *ground_checks_site_hindrance(const struct fleet_state *fleet,
                                         const struct fleet_vehicle *vehicle);
const char *ground_checks_lift_hindrance(const struct fleet_state *fleet,
                                         const struct fleet_vehicle *vehicle);

/* Whether a vehicle could topple if it landed here, or the slope is unknown. */
bool ground_checks_is_too_steep(const struct fleet_state *fleet, struct geo_point place);
