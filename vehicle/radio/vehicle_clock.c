#include "vehicle/radio/vehicle_clock.h"

void vehicle_clock_set(struct vehicle_clock *clock, int64_t now_ms)
{
    clock->now_ms = now_ms;
}

bool vehicle_clock_hear_ground(struct vehicle_clock *clock, int64_t stamp_ms)
{
    return clock_sync_hear_ground(&clock->sync, clock->now_ms, stamp_ms);
}

void vehicle_clock_hear_peer(struct vehicle_clock *clock, int64_t stamp_ms, bool has_ground_time,
                             bool has_lower_id)
{
    clock_sync_hear_peer(&clock->sync, clock->now_ms, stamp_ms, has_ground_time, has_lower_id);
}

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
