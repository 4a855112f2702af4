/* Gives a seeded fleet the packs and the battery monitors that real fleets have. */
#pragma once

#include "tests/support/aircraft.h"

void batteries_choose(struct aircraft_config *aircraft, size_t count, uint64_t seed);
