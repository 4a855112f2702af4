/* Finds the holes that are left in our vehicles' tracks when published statuses never reach
 * telemetry.db, and has them backfilled as if the radio had lost them. */
#pragma once

#include "ground/radio/backfill_gaps.h"

struct track_check {
    const struct fleet_state *fleet;
    struct store *store;
    const struct backfill_gaps *backfill;

    bool is_looking;
    int64_t look_ms;
};

/* Call this in each round of decisions. */
void track_check_step(struct track_check *check);
