/* Which mission has the fleet. */
#pragma once

#include "ground/state.h"

/* Opens the mission whose turn it is, in place of any other. */
bool turns_take(struct ground *ground, struct error *err);

/* Does so when something may have changed, and starts the mission once a vehicle can fly it. */
void turns_advance(struct ground *ground);

/* Whether a vehicle with no mission to fly should stay up for the next. */
bool turns_keep_airborne(const struct ground *ground);
