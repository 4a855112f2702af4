/* The fleet's time, learnt from the ground's beacons: an on-board computer that has been offline
 * boots with the wrong date. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it knows nothing. Local times are of a clock that is never set. */
struct clock_sync {
    int64_t offsets_ms[2]; /* the best of this while, and of the one before */
    int64_t while_ends_ms;
    int64_t highest_offset_ms; /* and when it was heard */
    int64_t highest_ms;
    int64_t heard_ms;
    int64_t ground_ms;      /* when it last had the time from the ground */
    int64_t second_hand_ms; /* or from a vehicle that had */
    int beacon_count;       /* since it was last out of touch */
};

/* False for a beacon that is older than the time that we already know. */
bool clock_sync_hear_ground(struct clock_sync *clock_sync, int64_t local_ms, int64_t stamp_ms);

/* Out of the ground's reach it takes the time from a vehicle that `is_timed` by the ground. With
 * none such, each follows the lower ids, so that the fleet drifts as one. */
void clock_sync_hear_peer(struct clock_sync *clock_sync, int64_t local_ms, int64_t stamp_ms,
                          bool has_ground_time, bool has_lower_id);

bool clock_sync_is_timed(const struct clock_sync *clock_sync, int64_t local_ms);

int64_t clock_sync_fleet_ms(const struct clock_sync *clock_sync, int64_t local_ms);

/* Good to a slot's guard, so that the vehicle may speak and take orders. */
bool clock_sync_is_sure(const struct clock_sync *clock_sync, int64_t local_ms);
