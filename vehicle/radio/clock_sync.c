#include "vehicle/radio/clock_sync.h"

/* A crystal drifts by up to 2 ms in the time that an offset can stay in use. */
enum { WINDOW_MS = 4000, TRUSTED_MS = 12000, SAMPLES_TO_LOCK = 8, GROUND_TIME_LASTS_MS = 3000 };

/* A beacon may be delayed by up to LONGEST_DELAY_MS. The clocks may drift apart by 1 ms in each
 * DRIFT_PERIOD_MS, which is far more than any crystal does. */
enum { LONGEST_DELAY_MS = 5000, DRIFT_PERIOD_MS = 1000 };

/* A replayed recording must not turn the clock back to a time at which its orders were fresh. */
static bool is_from_the_past(struct clock_sync *clock_sync, int64_t local_ms, int64_t offset_ms)
{
    int64_t least_ms =
        clock_sync->highest_offset_ms - (local_ms - clock_sync->highest_heard_ms) / DRIFT_PERIOD_MS;

    if (clock_sync->sample_count == 0 || offset_ms >= least_ms) {
        clock_sync->highest_offset_ms = offset_ms;
        clock_sync->highest_heard_ms = local_ms;
        return false;
    }
    return offset_ms < least_ms - LONGEST_DELAY_MS;
}

/* A message can arrive late but never early, so the highest offset is the most accurate. */
static bool hear(struct clock_sync *clock_sync, int64_t local_ms, int64_t stamp_ms)
{
    int64_t *offsets_ms = clock_sync->offsets_ms;
    int64_t offset_ms = stamp_ms - local_ms;

    if (is_from_the_past(clock_sync, local_ms, offset_ms)) {
        return false;
    }
    if (clock_sync->sample_count == 0 || local_ms - clock_sync->heard_ms >= TRUSTED_MS) {
        offsets_ms[0] = offsets_ms[1] = offset_ms;
        clock_sync->window_end_ms = local_ms + WINDOW_MS;
        clock_sync->sample_count = 0;
    }
    if (local_ms >= clock_sync->window_end_ms) {
        offsets_ms[1] = offsets_ms[0];
        offsets_ms[0] = offset_ms;
        clock_sync->window_end_ms = local_ms + WINDOW_MS;
    }
    offsets_ms[0] = offset_ms > offsets_ms[0] ? offset_ms : offsets_ms[0];
    clock_sync->heard_ms = local_ms;
    clock_sync->sample_count += clock_sync->sample_count < SAMPLES_TO_LOCK;
    return true;
}

bool clock_sync_hear_ground(struct clock_sync *clock_sync, int64_t local_ms, int64_t stamp_ms)
{
    bool is_taken = hear(clock_sync, local_ms, stamp_ms);

    clock_sync->from_ground_ms = is_taken ? local_ms : clock_sync->from_ground_ms;
    return is_taken;
}

bool clock_sync_has_ground_time(const struct clock_sync *clock_sync, int64_t local_ms)
{
    return local_ms - clock_sync->from_ground_ms < GROUND_TIME_LASTS_MS;
}

void clock_sync_hear_peer(struct clock_sync *clock_sync, int64_t local_ms, int64_t stamp_ms,
                          bool has_ground_time, bool has_lower_id)
{
    if (!clock_sync->from_ground_ms || clock_sync_has_ground_time(clock_sync, local_ms) ||
        (!has_ground_time && local_ms - clock_sync->relayed_ms < GROUND_TIME_LASTS_MS)) {
        return;
    }
    if (has_ground_time || has_lower_id || !clock_sync_is_locked(clock_sync, local_ms)) {
        hear(clock_sync, local_ms, stamp_ms);
    } else {
        clock_sync->heard_ms = local_ms;
    }
    clock_sync->relayed_ms = has_ground_time ? local_ms : clock_sync->relayed_ms;
}

int64_t clock_sync_fleet_ms(const struct clock_sync *clock_sync, int64_t local_ms)
{
    const int64_t *offsets_ms = clock_sync->offsets_ms;

    return local_ms + (offsets_ms[0] > offsets_ms[1] ? offsets_ms[0] : offsets_ms[1]);
}

bool clock_sync_is_locked(const struct clock_sync *clock_sync, int64_t local_ms)
{
    return clock_sync->sample_count == SAMPLES_TO_LOCK &&
           local_ms - clock_sync->heard_ms < TRUSTED_MS;
}
