/* The present time, as the vehicle's modules read it. vehicle.c sets it before each input.
 * Other modules may read the fields, but only this module writes them. */
#pragma once

#include "vehicle/radio/clock_sync.h"

struct vehicle_clock {
    int64_t now_ms; /* of this computer's monotonic clock */
    struct clock_sync sync;
};

void vehicle_clock_set(struct vehicle_clock *clock, int64_t now_ms);

/* These call the clock_sync functions of the same names, for the present moment. */
bool vehicle_clock_hear_ground(struct vehicle_clock *clock, int64_t stamp_ms);
void vehicle_clock_hear_peer(struct vehicle_clock *clock, int64_t stamp_ms, bool has_ground_time,
                             bool has_lower_id);
int64_t vehicle_clock_fleet_ms(const struct vehicle_clock *clock);
bool vehicle_clock_is_locked(const struct vehicle_clock *clock);
bool vehicle_clock_has_ground_time(const struct vehicle_clock *clock);
