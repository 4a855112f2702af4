#include "ground/sim_setup/sim_settings.h"

#include "core/flight/heights.h"

enum { SLOWEST_CYCLE_MS = 400 };

static bool has_height_for_each(const struct flight_limits *limits, uint32_t vehicles)
{
    return limits->shares_heights ? heights_has_return(limits, vehicles)
                                  : heights_layer_m(limits, vehicles) <= limits->ceiling_m;
}

/* Simulated sensors are good enough for the narrowest spacing. A fleet that is too large even for
 * that shares heights. */
static void fit_under_ceiling(struct flight_limits *limits, uint32_t vehicles)
{
    while (!has_height_for_each(limits, vehicles) &&
           limits->layer_spacing_m > FLEET_NARROWEST_SPACING_M) {
        limits->layer_spacing_m--;
    }
    limits->shares_heights |= !has_height_for_each(limits, vehicles);
    limits->allows_emergency_landings |= !heights_has_return(limits, vehicles);
}

static void fit_on_radio(struct tdma_schedule *schedule, int64_t vehicles)
{
    if (schedule->slot_count <= vehicles) {
        if ((vehicles + 1) * schedule->slot_ms > SLOWEST_CYCLE_MS) {
            *schedule = TDMA_WIFI_SCHEDULE;
        }
        schedule->slot_count = vehicles + 1;
    }
}

void sim_settings_fit(struct settings *settings, uint32_t vehicle_count)
{
    fit_under_ceiling(&settings->limits, vehicle_count);
    fit_on_radio(&settings->schedule, vehicle_count);
}
