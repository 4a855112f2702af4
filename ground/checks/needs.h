/* Says whether vehicles carry what a protocol needs. */
#pragma once

#include "core/mission/request.h"
#include "ground/fleet/fleet_state.h"

/* Why the vehicle must not fly such a protocol now. A vehicle that sends no equipment reports, as
 * in the original schema, is taken to have one sensor and no camera. */
struct equipment_lack needs_lack(const struct fleet_vehicle *vehicle,
                                 const struct protocol_needs *needs);

/* A bit for each of the request's vehicles that has reported that it lacks something. */
uint64_t needs_unequipped(const struct fleet_state *fleet, const struct mission_terms *terms);

/* Fails as "no_equipment" if every vehicle that may fly a request has reported that it lacks
 * something. Those are the vehicles that the request names, or else all that have ever been heard.
 */
bool needs_check_fleet(const struct fleet_state *fleet, const struct mission_terms *terms,
                       struct error *err);

/* A sentence that names those of the vehicles that lack something, for the caller to free; or NULL.
 */
char *needs_describe_passed_over(const struct fleet_state *fleet,
                                 const struct mission_terms *terms);

/* A sentence that names two of the vehicles that give one magnitude in different units, for the
 * caller to free; or NULL. */
char *needs_describe_mixed_units(const struct fleet_state *fleet,
                                 const struct mission_terms *terms);
