#include "vehicle/common/config.h"

#include "core/flight/band.h"
#include "core/flight/heights.h"

double config_cruise_height_m(const struct vehicle_config *config)
{
    return heights_cruise_m(&config->limits, config->id);
}

double config_return_height_m(const struct vehicle_config *config)
{
    return heights_return_m(&config->limits, config->id);
}

double config_level_of_pad_m(const struct vehicle_config *config)
{
    return config->limits.has_terrain ? config->pad_height_m : 0;
}

struct terrain_range config_ground_near(const struct vehicle_config *config, struct geo_point place,
                                        double radius_m, double height_m)
{
    if (!config->limits.has_terrain) {
        return (struct terrain_range){ 0, 0 };
    }
    struct terrain_range ground = band_ground_under(config->terrain, &place, 1, radius_m);

    return isnan(ground.low_m)
               ? (struct terrain_range){ height_m - config->limits.ceiling_m, height_m }
               : ground;
}

double config_valley_landing_s(const struct vehicle_config *config, double ground_m)
{
    static const double EXTRA_S_PER_M = 1.5; /* at 0.45 m/s, in place of 1.35 m/s */

    return EXTRA_S_PER_M * fmax(0, config_level_of_pad_m(config) - ground_m);
}

int64_t config_cycle_ms(const struct vehicle_config *config)
{
    return tdma_cycle_ms(&config->mesh.schedule);
}
