/* Follows vehicles that are under manual control. Such a vehicle keeps away from the others by
 * itself, and the ground plans round it. Each session is recorded as a mission of its own. */
#pragma once

#include "ground/airspace/airspace.h"
#include "ground/assign/active_missions.h"
#include "ground/dispatch/reading_write.h"

struct manual_control {
    const struct fleet_state *fleet;
    struct store *store;
    struct receipts *receipts;
    struct delivery *delivery;
    struct journal *journal;
    const struct airspace *airspace;
    const struct availability *availability;
    struct active_missions *missions;
};

/* Notices when a session begins and ends, and reserves the vehicle's airspace in between. */
void manual_control_check(const struct manual_control *manual, struct fleet_vehicle *vehicle);

/* Stores and publishes a measurement that no order asked for. The vehicle gets its receipt once
 * the measurement has been stored. */
void manual_control_take_measurement(const struct manual_control *manual,
                                     struct fleet_vehicle *vehicle,
                                     const struct mesh_measurement *measurement);
