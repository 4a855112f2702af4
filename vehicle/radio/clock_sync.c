#include "vehicle/radio/clock_sync.h"

/* A crystal drifts by up to 2 ms in the time that an offset can stay in use. */
enum { WHILE_MS = 4000, TRUSTED_MS = 12000, BEACONS_TO_BE_SURE = 8, TIMED_MS = 3000 };

/* How late a beacon may be, and a drift far worse than any crystal's: a millisecond in so many. */
enum { LATEST_MS = 5000, DRIFT_PERIOD_MS = 1000 };

/* A recording must not turn our clock back to when its orders were fresh. */
static bool is_from_the_past(struct clock_sync *clock_sync, int64_t local_ms, int64_t offset_ms)
{
    int64_t least_ms =
        clock_sync->highest_offset_ms - (local_ms - clock_sync->highest_ms) / DRIFT_PERIOD_MS;

    if (clock_sync->beacon_count == 0 || offset_ms >= least_ms) {
        clock_sync->highest_offset_ms = offset_ms;
        clock_sync->highest_ms = local_ms;
        return false;
    }
    return offset_ms < least_ms - LATEST_MS;
}

/* A beacon can only be late, so of several the one that gives the latest time is the best. */
static bool hear(struct clock_sync *clock_sync, int64_t local_ms, int64_t stamp_ms)
{
    int64_t *offsets_ms = clock_sync->offsets_ms;
    int64_t offset_ms = stamp_ms - local_ms;

    if (is_from_the_past(clock_sync, local_ms, offset_ms)) {
        return false;
    }
    if (clock_sync->beacon_count == 0 || local_ms - clock_sync->heard_ms >= TRUSTED_MS) {
        offsets_ms[0] = offsets_ms[1] = offset_ms;
        clock_sync->while_ends_ms = local_ms + WHILE_MS;
        clock_sync->beacon_count = 0;
    }
    if (local_ms >= clock_sync->while_ends_ms) {
        offsets_ms[1] = offsets_ms[0];
        offsets_ms[0] = offset_ms;
        clock_sync->while_ends_ms = local_ms + WHILE_MS;
    }
    offsets_ms[0] = offset_ms > offsets_ms[0] ? offset_ms : offsets_ms[0];
    clock_sync->heard_ms = local_ms;
    clock_sync->beacon_count += clock_sync->beacon_count < BEACONS_TO_BE_SURE;
    return true;
}

bool clock_sync_hear_ground(struct clock_sync *clock_sync, int64_t local_ms, int64_t stamp_ms)
{
    bool is_taken = hear(clock_sync, local_ms, stamp_ms);

    clock_sync->ground_ms = is_taken ? local_ms : clock_sync->ground_ms;
    return is_taken;
}

bool clock_sync_is_timed(const struct clock_sync *clock_sync, int64_t local_ms)
{
    return local_ms - clock_sync->ground_ms < TIMED_MS;
}

void clock_sync_hear_peer(struct clock_sync *clock_sync, int64_t local_ms, int64_t stamp_ms,
                          bool has_ground_time, bool has_lower_id)
{
    if (!clock_sync->ground_ms || clock_sync_is_timed(clock_sync, local_ms) ||
        (!has_ground_time && local_ms - clock_sync->second_hand_ms < TIMED_MS)) {
        return;
    }
    if (has_ground_time || has_lower_id || !clock_sync_is_sure(clock_sync, local_ms)) {
        hear(clock_sync, local_ms, stamp_ms);
    } else {
        clock_sync->heard_ms = local_ms;
    }
    clock_sync->second_hand_ms = has_ground_time ? local_ms : clock_sync->second_hand_ms;
}

int64_t clock_sync_fleet_ms(const struct clock_sync *clock_sync, int64_t local_ms)
{
    const int64_t *offsets_ms = clock_sync->offsets_ms;

    return local_ms + (offsets_ms[0] > offsets_ms[1] ? offsets_ms[0] : offsets_ms[1]);
}

bool clock_sync_is_sure(const struct clock_sync *clock_sync, int64_t local_ms)
{
    return clock_sync->beacon_count == BEACONS_TO_BE_SURE &&
           local_ms - clock_sync->heard_ms < TRUSTED_MS;
}
