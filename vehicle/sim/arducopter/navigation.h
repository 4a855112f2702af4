/* Decides where the simulated ArduCopter flies in each mode and for each mission item. */
#pragma once

#include "vehicle/sim/arducopter/state.h"

/* Starts flying the current mission item. */
void copter_navigation_begin_leg(struct copter *copter);

void copter_navigation_begin_return(struct copter *copter);

/* Call this when the fence has changed. It does nothing unless RTL is crossing the site. */
void copter_navigation_replan_return(struct copter *copter);

/* Also moves on to the next leg when the current leg is complete. */
struct vector copter_navigation_wanted_velocity(struct copter *copter);
