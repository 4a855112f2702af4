#include "tests/support/hazards/gps_faults.h"

/* The estimator bridges 7 s. After a longer outage, the position comes back during a landing. */
enum { SHORT_OUTAGE_MS = 5500, LONG_OUTAGE_MS = 25000 };
enum { POOR_FIX_MS = 40000, BETWEEN_FAULTS_MS = 3000 };

struct gps_faults gps_faults_seeded(uint64_t seed)
{
    struct gps_faults faults = { .random = random_seeded(seed ^ 0x6770732066617573) };

    faults.rarity = 60 + random_below(&faults.random, 600);
    return faults;
}

void gps_faults_disturb(struct gps_faults *faults, struct fleet *fleet)
{
    struct random *random = &faults->random;
    const struct aircraft *aircraft =
        &fleet->aircraft[random_below(random, fleet->config.vehicle_count)];
    struct sensor_faults *sensors = copter_sensor_faults(aircraft->copter);
    int64_t *repair_ms = &faults->repair_ms[aircraft->id];

    if (random_below(random, faults->rarity) != 0 ||
        fleet->now_ms < *repair_ms + BETWEEN_FAULTS_MS) {
        return;
    }
    if (random_below(random, 2)) {
        sensors->gps_is_out = true;
        *repair_ms = fleet->now_ms + random_below(random, random_below(random, 6) ? SHORT_OUTAGE_MS
                                                                                  : LONG_OUTAGE_MS);
    } else {
        sensors->hdop = 1.2 + 3 * random_fraction(random);
        sensors->vertical_accuracy_m = sensors->hdop > 3 ? 2 * sensors->hdop : 0;
        *repair_ms = fleet->now_ms + random_below(random, POOR_FIX_MS);
    }
}

bool gps_faults_repair(struct gps_faults *faults, struct fleet *fleet)
{
    bool goes_on = false;

    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        struct sensor_faults *sensors = copter_sensor_faults(aircraft->copter);
        if (fleet->now_ms < faults->repair_ms[aircraft->id]) {
            goes_on = true;
        } else {
            sensors->gps_is_out = false;
            sensors->hdop = sensors->vertical_accuracy_m = 0;
        }
    }
    return goes_on;
}
