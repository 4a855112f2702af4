/* The other MAVLink components that are wired to the simulated ArduCopter, or that reach it by a
 * telemetry radio, and the ground-station timer that their heartbeats may reset. */
#pragma once

#include "vehicle/sim/arducopter/state.h"

/* Any component's heartbeat resets the timer, if it has the ground station's system id. */
void copter_components_note_heartbeat(struct copter *copter, struct mavlink_address sender);

/* Each component beats once a second, and the autopilot passes that on to the computer. */
void copter_components_beat(struct copter *copter);
