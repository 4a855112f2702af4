/* The present time, as the vehicle's modules read it. vehicle.c sets it before each input. */
#pragma once

#include "vehicle/radio/clock_sync.h"

struct vehicle_clock {
    int64_t now_ms; /* of this computer's monotonic clock */
    struct clock_sync sync;
};

/* These ask the clock_sync functions of the same names about the present moment. */
int64_t vehicle_clock_fleet_ms(const struct vehicle_clock *clock);
bool vehicle_clock_is_locked(const struct vehicle_clock *clock);
bool vehicle_clock_has_ground_time(const struct vehicle_clock *clock);
