/* Seeded errors of height: hot or cold air, barometers that drift, warm up or run away, GPS
 * altitudes that wander within their bounds, a wrong pad-height, and ground that is not level with
 * the pads. */
#pragma once

#include "tests/support/fleet.h"

struct altimeters {
    struct fleet *fleet;
    uint64_t seed;
    bool are_perfect;
    bool start_cold;

    uint32_t misplaced_id; /* its pad-height is wrong until a crew corrects it; or 0 */
    uint32_t runaway_id;   /* its barometer runs away for one flight; or 0 */
    int64_t runaway_began_ms;
    double runaway_m;

    /* By id: the latest drift in flight, and the greatest drift with which the aircraft has landed.
     */
    double flight_drift_m[FLEET_MAX_VEHICLES + 1];
    double landing_drift_m[FLEET_MAX_VEHICLES + 1];
};

/* Call before the fleet is built from these aircraft. */
struct altimeters altimeters_choose(uint64_t seed, struct aircraft_config *aircraft, size_t count);
void altimeters_start(struct altimeters *altimeters, struct fleet *fleet);

/* Call once a second. It also judges each aircraft's true error of height. */
void altimeters_tend(struct altimeters *altimeters);
