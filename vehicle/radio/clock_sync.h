/* Learns the fleet's time from the ground's beacons, because an on-board computer that has been
 * offline boots with the wrong date. "Local" times are from this computer's monotonic clock, and an
 * offset is fleet time minus local time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it has not heard the time yet. */
struct clock_sync {
    int64_t offsets_ms[2]; /* the best offset of the present window, and of the previous window */
    int64_t window_end_ms;
    int64_t highest_offset_ms;
    int64_t highest_heard_ms; /* when highest_offset_ms was heard */
    int64_t heard_ms;         /* when the time was last heard from anybody */
    int64_t from_ground_ms;   /* when it was last heard from the ground */
    int64_t relayed_ms;       /* when it was last heard from a vehicle that has the ground's time */
    int sample_count;         /* since the time was last lost */
};

/* Returns false, and ignores the beacon, if it is from well before the time already known. */
bool clock_sync_hear_ground(struct clock_sync *clock_sync, int64_t local_ms, int64_t stamp_ms);

/* Out of the ground's range, the time is taken from a vehicle that has the ground's time. If there
 * is no such vehicle, each vehicle follows those with lower ids, so that all drift together. */
void clock_sync_hear_peer(struct clock_sync *clock_sync, int64_t local_ms, int64_t stamp_ms,
                          bool has_ground_time, bool has_lower_id);

/* Whether the ground itself has given the time in the last few seconds. */
bool clock_sync_has_ground_time(const struct clock_sync *clock_sync, int64_t local_ms);

int64_t clock_sync_fleet_ms(const struct clock_sync *clock_sync, int64_t local_ms);

/* Whether the error is within a slot's guard time, so that the vehicle may transmit. */
bool clock_sync_is_locked(const struct clock_sync *clock_sync, int64_t local_ms);
