#include "vehicle/radio/timekeeper.h"

/* A crystal drifts by up to 2 ms in the time that an offset can stay in use. */
enum { WHILE_MS = 4000, TRUSTED_MS = 12000, BEACONS_TO_BE_SURE = 8, TIMED_MS = 3000 };

/* How late a beacon may be, and a drift far worse than any crystal's: a millisecond in so many. */
enum { LATEST_MS = 5000, DRIFT_PERIOD_MS = 1000 };

/* A recording must not turn our clock back to when its orders were fresh. */
static bool is_from_the_past(struct timekeeper *timekeeper, int64_t local_ms, int64_t offset_ms)
{
    int64_t least_ms =
        timekeeper->highest_offset_ms - (local_ms - timekeeper->highest_ms) / DRIFT_PERIOD_MS;

    if (timekeeper->beacon_count == 0 || offset_ms >= least_ms) {
        timekeeper->highest_offset_ms = offset_ms;
        timekeeper->highest_ms = local_ms;
        return false;
    }
    return offset_ms < least_ms - LATEST_MS;
}

/* A beacon can only be late, so of several the one that gives the latest time is the best. */
static bool hear(struct timekeeper *timekeeper, int64_t local_ms, int64_t stamp_ms)
{
    int64_t *offsets_ms = timekeeper->offsets_ms;
    int64_t offset_ms = stamp_ms - local_ms;

    if (is_from_the_past(timekeeper, local_ms, offset_ms)) {
        return false;
    }
    if (timekeeper->beacon_count == 0 || local_ms - timekeeper->heard_ms >= TRUSTED_MS) {
        offsets_ms[0] = offsets_ms[1] = offset_ms;
        timekeeper->while_ends_ms = local_ms + WHILE_MS;
        timekeeper->beacon_count = 0;
    }
    if (local_ms >= timekeeper->while_ends_ms) {
        offsets_ms[1] = offsets_ms[0];
        offsets_ms[0] = offset_ms;
        timekeeper->while_ends_ms = local_ms + WHILE_MS;
    }
    offsets_ms[0] = offset_ms > offsets_ms[0] ? offset_ms : offsets_ms[0];
    timekeeper->heard_ms = local_ms;
    timekeeper->beacon_count += timekeeper->beacon_count < BEACONS_TO_BE_SURE;
    return true;
}

bool timekeeper_hear_ground(struct timekeeper *timekeeper, int64_t local_ms, int64_t stamp_ms)
{
    bool is_taken = hear(timekeeper, local_ms, stamp_ms);

    timekeeper->ground_ms = is_taken ? local_ms : timekeeper->ground_ms;
    return is_taken;
}

bool timekeeper_is_timed(const struct timekeeper *timekeeper, int64_t local_ms)
{
    return local_ms - timekeeper->ground_ms < TIMED_MS;
}

void timekeeper_hear_peer(struct timekeeper *timekeeper, int64_t local_ms, int64_t stamp_ms,
                          bool is_timed, bool has_lower_id)
{
    if (!timekeeper->ground_ms || timekeeper_is_timed(timekeeper, local_ms) ||
        (!is_timed && local_ms - timekeeper->second_hand_ms < TIMED_MS)) {
        return;
    }
    if (is_timed || has_lower_id || !timekeeper_is_sure(timekeeper, local_ms)) {
        hear(timekeeper, local_ms, stamp_ms);
    } else {
        timekeeper->heard_ms = local_ms;
    }
    timekeeper->second_hand_ms = is_timed ? local_ms : timekeeper->second_hand_ms;
}

int64_t timekeeper_fleet_ms(const struct timekeeper *timekeeper, int64_t local_ms)
{
    const int64_t *offsets_ms = timekeeper->offsets_ms;

    return local_ms + (offsets_ms[0] > offsets_ms[1] ? offsets_ms[0] : offsets_ms[1]);
}

bool timekeeper_is_sure(const struct timekeeper *timekeeper, int64_t local_ms)
{
    return timekeeper->beacon_count == BEACONS_TO_BE_SURE &&
           local_ms - timekeeper->heard_ms < TRUSTED_MS;
}
