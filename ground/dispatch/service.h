/* Tracks whether a vehicle is in service. A vehicle that a person may be handling is not launched
 * until an operator releases it. */
#pragma once

#include "ground/record/journal.h"

/* Looks for signs of handling: a new battery, or a computer that has been switched on. Call this
 * before the status becomes the vehicle's latest. */
void service_hear(struct journal *journal, struct fleet_vehicle *vehicle,
                  const struct mesh_status *status);

/* Takes the vehicle out of service until it is released. A held vehicle stays held. */
void service_withdraw(struct fleet_vehicle *vehicle);

void service_hold(struct fleet_vehicle *vehicle);
void service_release(struct fleet_vehicle *vehicle);

/* In a simulation, releases a parked vehicle as a crew would. */
void service_auto_release(const struct ground_config *config, struct fleet_vehicle *vehicle);
