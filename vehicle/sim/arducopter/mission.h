/* The simulated ArduCopter's side of the MAVLink mission protocol: uploading and reading back. */
#pragma once

#include "vehicle/sim/arducopter/state.h"

void copter_mission_receive(struct copter *copter, const struct mavlink_message *message);

/* Asks again for an item that has not arrived, and cancels an upload that has stalled. */
void copter_mission_check_timeouts(struct copter *copter);
