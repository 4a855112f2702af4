/* One transaction of the store: the changed vehicles, some writes, and the ending of each mission
 * that is complete. It runs away from the loop. */
#pragma once

#include <stddef.h>

#include "core/mission/vehicle_record.h"
#include "ground/record/store_work.h"

struct commit {
    int64_t time_ms;
    struct vehicle_record *records; /* A record that lacks its task is given one. */
    size_t record_count;
    struct store_queue writes; /* A write that can never be stored is marked as failed. */

    int64_t *ended_mission_ids; /* The caller frees this, even after a failure. */
    size_t ended_count;
    size_t ended_capacity;
};

/* After a failure, nothing has been stored. */
bool commit_run(struct commit *commit, struct db *db, struct error *err);
