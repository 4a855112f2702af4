#include "vehicle/timekeeper.h"

/* A crystal drifts by up to 2 ms in the time that an offset can stay in use. */
enum { WHILE_MS = 4000, TRUSTED_MS = 12000, BEACONS_TO_BE_SURE = 8 };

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
bool timekeeper_hear(struct timekeeper *timekeeper, int64_t local_ms, int64_t stamp_ms)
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
