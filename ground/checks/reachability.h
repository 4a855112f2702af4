/* Says whether any vehicle could ever measure a point. `vehicles` has a bit for each vehicle that
 * may fly the point's mission. A reason is worded to follow the point's name, or the word "it". */
#pragma once

#include "ground/checks/battery.h"
#include "ground/terrain/lift_tally.h"

struct reachability {
    const struct fleet_state *fleet;
    const struct site_zones *zones;
    const struct battery *battery;
};

/* Checks the point, its path and its space against the height limits and the zones, whatever the
 * batteries. Over terrain, it is enough that some lift would do. */
bool reachability_check_site(const struct reachability *reachability,
                             const struct open_point *point, uint64_t vehicles, struct error *why);

/* Whether the point is too far for every vehicle, even on a fresh pack. False if there is no
 * vehicle to judge by, because a vehicle may yet be switched on. */
bool reachability_is_out_of_range(const struct reachability *reachability,
                                  const struct open_point *point, uint64_t vehicles);

/* For a site with terrain. Adds the point to the tally, and gives the lifts with which any of the
 * vehicles in service could fly it. */
void reachability_tally_point(const struct reachability *reachability,
                              const struct open_point *point, uint64_t in_service,
                              struct lift_tally *tally, struct point_lifts *lifts);
