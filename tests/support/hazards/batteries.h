/* Gives a seeded fleet the packs and the battery monitors that real fleets have. */
#pragma once

#include <stddef.h>

#include "vehicle/sim/pack_model.h"

struct battery_choice {
    struct pack_model_config battery;
    bool has_pack_setting;
};

/* `is_heavy` says that the aircraft flies for less than the fleet's endurance. */
struct battery_choice batteries_choose(uint64_t seed, size_t index, bool is_heavy);
