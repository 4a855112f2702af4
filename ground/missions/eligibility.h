/* Says whether a mission can use a vehicle, whatever that vehicle is doing at the moment. */
#pragma once

#include "core/mission/open_mission.h"
#include "ground/airspace/separation.h"

/* Why the mission cannot use the vehicle, in words that follow "Vehicle N". Empty if it can. */
struct ineligibility {
    char text[120];
};

/* These read only their arguments, and not the mission's points, so the store's thread may call
 * them with a copy of the fleet. */
struct ineligibility eligibility_hindrance(const struct fleet_state *fleet,
                                           const struct separation *separation,
                                           const struct open_mission *mission,
                                           const struct fleet_vehicle *vehicle);

/* Returns a bit for each vehicle that has no such hindrance. */
uint64_t eligibility_vehicles(const struct fleet_state *fleet, const struct separation *separation,
                              const struct open_mission *mission);

/* The same, whatever the height. */
uint64_t eligibility_fit_vehicles(const struct fleet_state *fleet,
                                  const struct open_mission *mission);
