#include "tests/support/hazards/forced_landings.h"

static const double AIRBORNE_M = 5;

static void set_sensors(struct aircraft *aircraft, enum forced_landing cause, bool has_failed)
{
    struct sensor_faults *sensors = copter_sensor_faults(aircraft->copter);

    if (cause == FORCED_BY_ESTIMATOR || cause == FORCED_BY_LOST_GPS) {
        sensors->estimator_has_failed = has_failed;
    }
    if (cause == FORCED_BY_LOST_GPS) {
        sensors->gps_is_out = has_failed;
    }
}

void forced_landing_begin(struct aircraft *aircraft, enum forced_landing cause)
{
    aircraft->is_forced_down = true;
    set_sensors(aircraft, cause, true);
    if (cause == FORCED_BY_BATTERY || cause == FORCED_BY_TRANSMITTER) {
        copter_land_by_failsafe(aircraft->copter,
                                cause == FORCED_BY_BATTERY ? "Battery Failsafe" : "Radio Failsafe");
    }
}

struct forced_landings forced_landings_seeded(uint64_t seed)
{
    struct forced_landings landings = { .random = random_seeded(seed ^ 0x666f72636564) };

    landings.rarity = 100 + random_below(&landings.random, 1500);
    return landings;
}

void forced_landings_tend(struct forced_landings *landings, struct fleet *fleet, bool may_begin)
{
    struct random *random = &landings->random;

    if (landings->aircraft) {
        bool is_armed = landings->aircraft->truth.armed;
        set_sensors(landings->aircraft, landings->cause, is_armed);
        landings->aircraft = is_armed ? landings->aircraft : NULL;
        return;
    }
    struct aircraft *aircraft = &fleet->aircraft[random_below(random, fleet->config.vehicle_count)];
    if (may_begin && random_below(random, landings->rarity) == 0 && aircraft->truth.armed &&
        aircraft->truth.height_m > AIRBORNE_M && !aircraft->is_piloted) {
        landings->aircraft = aircraft;
        landings->cause = (enum forced_landing)random_below(random, FORCED_LANDING_COUNT);
        forced_landing_begin(aircraft, landings->cause);
    }
}
