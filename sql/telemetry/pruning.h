/* Deleting from telemetry.db, a slice at a time. The recorder must forget its streams afterwards.
 */
#pragma once

#include "sql/db/db.h"

#include <stdint.h>

/* The task's or else the mission's samples are gone at once for readers; pruning_step frees them.
 */
bool pruning_doom(struct db *db, int64_t mission_id, int64_t task_id, struct error *err);

struct retention {
    int64_t oldest_ms; /* samples before this go */
    int64_t max_bytes; /* 0 for no limit */
};

/* Some tens of milliseconds of work: doomed samples, then those that retention condemns, then
 * giving free space back. *worked is false when there was none to do. */
bool pruning_step(struct db *db, const struct retention *retention, bool *worked,
                  struct error *err);
