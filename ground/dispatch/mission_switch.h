/* Acts on the scheduler's choice: it ends missions whose deadlines have passed, opens the mission
 * that is to have the fleet, and starts that mission once a vehicle can fly it. */
#pragma once

#include "ground/assign/replanning.h"

struct mission_switch {
    const struct fleet_state *fleet;
    struct store *store;
    struct journal *journal;
    const struct availability *availability;
    struct scheduler *scheduler;
    struct progress *progress;
    struct replanning *replanning;
};

/* Opens the mission that the scheduler chooses, in place of any other mission. */
bool mission_switch_reschedule(const struct mission_switch *switcher, struct error *err);

/* Reschedules if the choice may have changed, and starts the open mission if it can. */
void mission_switch_step(const struct mission_switch *switcher);
