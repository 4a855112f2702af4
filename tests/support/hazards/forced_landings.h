/* Failsafes that land an aircraft where it is, through the other vehicles' heights. */
#pragma once

#include "tests/support/fleet.h"

enum forced_landing {
    FORCED_BY_ESTIMATOR, /* the receiver's own fix stays good */
    FORCED_BY_LOST_GPS,  /* the estimator fails at the same moment */
    FORCED_BY_BATTERY,
    FORCED_BY_TRANSMITTER,
    FORCED_LANDING_COUNT
};

void forced_landing_begin(struct aircraft *aircraft, enum forced_landing cause);

struct forced_landings {
    struct random random;
    uint32_t rarity;
    struct aircraft *aircraft; /* that is on its way down, or NULL */
    enum forced_landing cause;
};

struct forced_landings forced_landings_seeded(uint64_t seed);

/* Call about twice a second, after other faults have been repaired. A fault is repaired once its
 * aircraft is down. */
void forced_landings_tend(struct forced_landings *landings, struct fleet *fleet, bool may_begin);
