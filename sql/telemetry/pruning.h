/* Deletes samples from telemetry.db in short steps, so that ingest is never held up for long. Call
 * recorder_forget_streams after anything has been deleted. */
#pragma once

#include <stdint.h>

#include "sql/db/db.h"

/* Deletes the streams of a mission or of a task; pass 0 for the other id. Readers stop seeing the
 * samples at once, and pruning_step deletes the samples later. */
bool pruning_delete_streams(struct db *db, int64_t mission_id, int64_t task_id, struct error *err);

struct retention {
    int64_t oldest_ms; /* samples before this time are deleted */
    int64_t max_bytes; /* 0 for no limit */
};

/* Does a few tens of milliseconds of work. It deletes the samples of deleted streams first, then
 * the samples beyond the retention limits, and then returns free space to the file system. *worked
 * is false if there was nothing to do. */
bool pruning_step(struct db *db, const struct retention *retention, bool *worked,
                  struct error *err);
