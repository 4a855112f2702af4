#include "vehicle/common/config.h"

#include "core/flight/heights.h"

double config_cruise_height_m(const struct vehicle_config *config)
{
    return heights_cruise_m(&config->limits, config->id);
}

double config_return_height_m(const struct vehicle_config *config)
{
    return heights_return_m(&config->limits, config->id);
}

int64_t config_cycle_ms(const struct vehicle_config *config)
{
    return tdma_cycle_ms(&config->mesh.schedule);
}
