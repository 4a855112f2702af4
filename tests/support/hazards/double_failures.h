/* Failures that make several vehicles of a fleet with shared heights come down at once: a jammed
 * channel, and a second vehicle that fails while the first is still returning. */
#pragma once

#include "tests/support/fleet.h"

struct double_failures {
    struct fleet *fleet;
    struct random random;
    int64_t second_due_ms; /* when a second vehicle fails, or 0 */

    /* When each airborne vehicle last lacked these, by id. Radio 0 is the ground's. */
    int64_t computer_failed_ms[FLEET_MAX_VEHICLES + 1];
    int64_t radio_failed_ms[FLEET_MAX_VEHICLES + 1];
};

struct double_failures double_failures_start(struct fleet *fleet);

/* Call about twice a second. A failure lasts until the time that this writes in `repair_ms`, which
 * is indexed by vehicle id. */
void double_failures_inject(struct double_failures *failures, int64_t *repair_ms);

/* Call as often. Returns whether a vehicle may have had to land in place: either it has failed and
 * has no RTL height, or its failure is the second within the time of one return. */
bool double_failures_force_landing(struct double_failures *failures);
