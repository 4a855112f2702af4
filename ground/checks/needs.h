/* Says whether vehicles carry what a protocol needs. */
#pragma once

#include "ground/fleet/fleet_state.h"

/* Why the vehicle must not fly such a protocol now. A vehicle that sends no equipment reports, as
 * in the original schema, is taken to have one sensor and no camera. */
struct equipment_lack needs_lack(const struct fleet_vehicle *vehicle,
                                 const struct protocol_needs *needs);

/* Fails as "no_equipment" if every vehicle that may fly a request has reported that it lacks
 * something. Bit N of `vehicles` is set if the request names vehicle N; MISSION_ANY_VEHICLE stands
 * for every vehicle that has ever been heard. */
bool needs_check_fleet(const struct fleet_state *fleet, const struct protocol_needs *needs,
                       uint64_t vehicles, const char *protocol, struct error *err);
