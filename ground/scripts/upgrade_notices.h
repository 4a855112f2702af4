/* Says that a vehicle still runs version 0.1.0: in the log when the vehicle is first heard, and in
 * an event of each mission that flies without it. */
#pragma once

#include "ground/record/journal.h"

struct upgrade_notices {
    const struct fleet_state *fleet;
    struct journal *journal;

    int64_t mission_ids[MESH_MAX_SLOTS]; /* By vehicle id: its mission at its latest status. */
};

/* Call this before the vehicle takes the status. */
void upgrade_notices_hear(struct upgrade_notices *notices, const struct fleet_vehicle *vehicle,
                          const struct mesh_status *status);
