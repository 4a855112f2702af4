/* Limits a manual velocity so that the vehicle can always stop short of the zones, the ground, the
 * ceiling and the other vehicles, whatever the script asks for. */
#pragma once

#include "vehicle/separation/separation.h"

/* A take-off ends at this height above the pad, and only a landing goes lower. */
enum { LIMITS_LOWEST_M = 3 };

/* Returns as much of the velocity as leaves room to stop. If little or nothing is left, `limit` is
 * set to the cause, which completes the sentence "Held back by ...". */
struct velocity limits_apply(const struct separation *separation, const struct surroundings *around,
                             struct velocity demanded, const char **limit);

/* Where the vehicle would stop if it kept this velocity for two more seconds, and for the
 * radio's delay. The ground keeps the other vehicles away from there. */
struct geo_point limits_reach(const struct autopilot *autopilot, struct velocity velocity,
                              double radio_delay_s);
