/* Suits a server's settings to a simulated fleet of a given size. */
#pragma once

#include "core/settings/settings.h"

enum { SIM_DEFAULT_VEHICLES = 4, SIM_DEFAULT_SEED = 1 };

/* Gives each vehicle a height under the ceiling, and a slot on the radio. */
void sim_settings_fit(struct settings *settings, uint32_t vehicle_count);
