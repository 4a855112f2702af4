/* Gives a seeded fleet the packs and the battery monitors that real fleets have. */
#pragma once

#include <stddef.h>

#include "vehicle/sim/pack_model.h"

/* `is_heavy` says that the aircraft flies for less than the fleet's endurance. */
struct pack_model_config batteries_choose(uint64_t seed, size_t index, bool is_heavy);
