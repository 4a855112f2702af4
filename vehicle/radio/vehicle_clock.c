#include "vehicle/radio/vehicle_clock.h"

int64_t vehicle_clock_fleet_ms(const struct vehicle_clock *clock)
{
    return clock_sync_fleet_ms(&clock->sync, clock->now_ms);
}

bool vehicle_clock_is_locked(const struct vehicle_clock *clock)
{
    return clock_sync_is_locked(&clock->sync, clock->now_ms);
}

bool vehicle_clock_has_ground_time(const struct vehicle_clock *clock)
{
    return clock_sync_has_ground_time(&clock->sync, clock->now_ms);
}
