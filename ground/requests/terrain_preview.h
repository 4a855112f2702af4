/* Adds to a request's preview what the terrain means for it: the lift that it would get if it had
 * the fleet to itself, the vehicles that could then reach each point, and each route's profile. */
#pragma once

#include "core/base/json.h"
#include "ground/checks/reachability.h"

/* Call this for each point that has passed its checks. */
void terrain_preview_tally(const struct reachability *reachability, const struct open_point *point,
                           struct lift_tally *tally);

/* Gives the fleet, which must be a copy, the best lift of the tally. */
void terrain_preview_choose_lift(struct fleet_state *fleet, const struct lift_tally *tally);

/* The mission's points must have their barred vehicles under the chosen lift. `routes` is the
 * request's list of {"vehicle", "points"}, or NULL for a route of each vehicle through the points
 * that it can reach. Fails if that list is malformed. */
bool terrain_preview_describe(json_t *preview, const struct battery *battery, const json_t *routes,
                              struct error *err);
