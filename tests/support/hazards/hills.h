/* Hides some vehicles from the ground, as a hill would, while they still hear each other. An
 * operator then often stops the fleet, so that the stop has to be passed on. */
#pragma once

#include "tests/support/fleet.h"

struct hills {
    struct fleet *fleet;
    struct random random;
    int64_t until_ms;
};

struct hills hills_start(struct fleet *fleet);

/* Call about twice a second. No vehicle is hidden from `end_ms` on. */
void hills_tend(struct hills *hills, int64_t end_ms);
