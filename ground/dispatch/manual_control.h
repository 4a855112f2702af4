/* Follows vehicles that are under manual control. Such a vehicle keeps away from the others by
 * itself, and the ground plans round it. Each session is recorded as a mission of its own. */
#pragma once

#include "ground/airspace/airspace.h"
#include "ground/assign/replanning.h"

struct manual_control {
    struct store *store;
    struct publisher *publisher;
    struct journal *journal;
    const struct airspace *airspace;
    const struct availability *availability;
    struct replanning *replanning;
};

/* Notices when a session begins and ends, and reserves the vehicle's airspace in between. */
void manual_control_check(const struct manual_control *manual, struct fleet_vehicle *vehicle);

/* Stores and publishes a measurement that no order asked for. Returns false if it could not be
 * stored, so that the vehicle must send it again. */
bool manual_control_take_measurement(const struct manual_control *manual,
                                     struct fleet_vehicle *vehicle,
                                     const struct mesh_measurement *measurement);
