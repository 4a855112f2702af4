/* The ground's safety rules, which hold whatever a policy says. Each round of decisions calls the
 * three checks for each vehicle, in this order. */
#pragma once

#include "ground/assign/active_missions.h"

struct safety {
    const struct fleet_state *fleet;
    struct journal *journal;
    const struct battery *battery;
    struct active_missions *missions;
};

/* Takes a vehicle out of the mission if a pilot or a failsafe has taken it over. */
void safety_check_override(const struct safety *safety, struct fleet_vehicle *vehicle);

/* Returns true if the vehicle has just gone out of contact. */
bool safety_detect_lost_contact(const struct safety *safety, struct fleet_vehicle *vehicle);

/* Recalls a vehicle that is silent, does not obey, or has only its return and reserve left. Repeats
 * an order to land that had no effect, and presumes a long-lost vehicle to be down. */
void safety_check_flight(const struct safety *safety, struct fleet_vehicle *vehicle);

/* Recalls the vehicle for a fresh battery. This can give up the vehicle's point. */
void safety_recall_for_battery(const struct safety *safety, struct fleet_vehicle *vehicle);
