/* The fleet's time, learnt from the ground's beacons: an on-board computer that has been offline
 * boots with the wrong date. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it knows nothing. Local times are of a clock that is never set. */
struct timekeeper {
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
bool timekeeper_hear_ground(struct timekeeper *timekeeper, int64_t local_ms, int64_t stamp_ms);

/* Out of the ground's reach it takes the time from a vehicle that `is_timed` by the ground. With
 * none such, each follows the lower ids, so that the fleet drifts as one. */
void timekeeper_hear_peer(struct timekeeper *timekeeper, int64_t local_ms, int64_t stamp_ms,
                          bool is_timed, bool has_lower_id);

bool timekeeper_is_timed(const struct timekeeper *timekeeper, int64_t local_ms);

int64_t timekeeper_fleet_ms(const struct timekeeper *timekeeper, int64_t local_ms);

/* Good to a slot's guard, so that the vehicle may speak and take orders. */
bool timekeeper_is_sure(const struct timekeeper *timekeeper, int64_t local_ms);
