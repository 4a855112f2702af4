/* Disturbs a seeded fleet in flight: lost links, dead programs, cut cables, pilots, manual control,
 * operators' commands, new missions, new zones and a bad disk on the ground. */
#pragma once

#include "tests/support/chaos.h"

/* Outcomes that would be failures, but for what a pilot or an operator did. */
struct fault_excuses {
    bool may_land_off_pad;
    bool may_fail_points;
};

/* Requests a mission and disturbs it for some minutes. Returns when every fault is repaired, every
 * vehicle is released and every mission is resumed, so that the fleet can finish its work. */
struct fault_excuses faults_inject(struct chaos *chaos);
