#include "vehicle/timekeeper.h"

/* A crystal drifts by up to 2 ms in the time that an offset can stay in use. */
enum { WHILE_MS = 4000, TRUSTED_MS = 12000, BEACONS_TO_BE_SURE = 8 };

/* A beacon can only be late, so of several the one that gives the latest time is the best. */
void timekeeper_hear(struct timekeeper *timekeeper, int64_t local_ms, int64_t stamp_ms)
{
    int64_t *offsets_ms = timekeeper->offsets_ms;
    int64_t offset_ms = stamp_ms - local_ms;

    if (timekeeper->beacon_count == 0 || local_ms - timekeeper->heard_ms >= TRUSTED_MS) {
        *timekeeper =
            (struct timekeeper){ { offset_ms, offset_ms }, .while_ends_ms = local_ms + WHILE_MS };
    }
    if (local_ms >= timekeeper->while_ends_ms) {
        offsets_ms[1] = offsets_ms[0];
        offsets_ms[0] = offset_ms;
        timekeeper->while_ends_ms = local_ms + WHILE_MS;
    }
    offsets_ms[0] = offset_ms > offsets_ms[0] ? offset_ms : offsets_ms[0];
    timekeeper->heard_ms = local_ms;
    timekeeper->beacon_count += timekeeper->beacon_count < BEACONS_TO_BE_SURE;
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
