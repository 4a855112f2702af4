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
};

/* Adds the task that opens the first mission. Call this after the command log has been replayed,
 * and run the task with store_run_tasks_now. */
void mission_switch_open(struct mission_switch *switcher);

/* Reschedules if the choice may have changed, and starts the open mission if it can. */
void mission_switch_step(struct mission_switch *switcher);
