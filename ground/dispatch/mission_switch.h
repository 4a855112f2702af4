/* Acts on the scheduler's choice: it ends missions whose deadlines have passed, opens the mission
 * that is to have the fleet, and starts that mission once a vehicle can fly it. */
#pragma once

#include "ground/assign/replanning.h"
#include "ground/missions/expiry.h"

struct mission_switch {
    const struct fleet_state *fleet;
    struct store *store;
    struct live_missions *live_missions;
    struct journal *journal;
    const struct availability *availability;
    struct scheduler *scheduler;
    struct progress *progress;
    struct expiry *expiry;
    struct replanning *replanning;

    bool is_loading;
    bool lacks_summaries; /* Some queued missions are not among the live missions yet. */
};

/* Adds a task that opens the mission that the scheduler chooses, in place of any other mission. */
void mission_switch_reschedule(struct mission_switch *switcher);

/* Reschedules if the choice may have changed, and starts the open mission if it can. */
void mission_switch_step(struct mission_switch *switcher);
