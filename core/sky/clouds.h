/* The built-in sky: a perpetual noon, with broken cloud drifting across it. */
#pragma once

#include <stdint.h>

#include "core/geo/geo.h"

/* In W/m². Every vehicle with the same seed flies under the same clouds. */
double clouds_irradiance(uint64_t seed, struct geo_point place, int64_t time_ms);

/* The air's temperature, which falls with height and is lower under a cloud. */
double clouds_temperature_c(uint64_t seed, struct geo_point place, double height_m,
                            int64_t time_ms);
