/* The ground has cleared a vehicle for its order's route at its own height, and for nothing else.
 * These judge what a script asks of the autopilot: each returns why not, or NULL. */
#pragma once

#include "vehicle/state.h"

/* Heights are above the site's datum. */
const char *envelope_judge_mission(const struct vehicle *vehicle, const struct mission_item *items,
                                   size_t count);

const char *envelope_judge_mode(const struct vehicle *vehicle, enum copter_mode mode);
const char *envelope_judge_arming(const struct vehicle *vehicle);
const char *envelope_judge_take_off(const struct vehicle *vehicle);
