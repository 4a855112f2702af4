/* Acts on the scheduler's choice: it ends missions whose deadlines have passed, opens the missions
 * that can get a vehicle, and starts each mission once a vehicle is on offer to it. */
#pragma once

#include "ground/assign/sharing.h"
#include "ground/missions/expiry.h"

struct mission_switch {
    const struct fleet_state *fleet;
    struct store *store;
    struct live_missions *live_missions;
    struct scheduler *scheduler;
    struct expiry *expiry;
    struct active_missions *missions;
    struct sharing *sharing;

    bool is_loading;
};

/* Adds the task that opens the first missions. Call this after the command log has been replayed,
 * and run the task with store_run_tasks_now. */
void mission_switch_open(struct mission_switch *switcher);

/* Reschedules if the choice may have changed, shares the vehicles out, and starts the missions
 * that can start. */
void mission_switch_step(struct mission_switch *switcher);
