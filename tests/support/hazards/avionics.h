/* An aircraft's autopilot firmware and the other MAVLink components that it carries, and the seeded
 * fleet's mix of them. */
#pragma once

#include "vehicle/sim/arducopter/copter.h"

/* Zeroed, it is ArduCopter 4.6 with nothing else connected. */
struct avionics {
    enum copter_firmware firmware;
    bool has_remote_id, has_gimbal, has_ground_station;
};

struct avionics avionics_choose(uint64_t seed, size_t index);

/* Connects the components, with the system ids that real ones take. */
void avionics_connect(struct avionics avionics, struct copter *copter, uint8_t aircraft_id);
