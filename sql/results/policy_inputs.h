/* What a policy is given beyond the state of the fleet: its memory, and the recent readings. */
#pragma once

#include "core/mission/recent_reading.h"
#include "sql/db/db.h"

/* The memory is NULL if it is empty. The caller frees it. It is dropped when its mission ends. */
bool policy_inputs_load_memory(struct db *db, int64_t mission_id, char **memory, struct error *err);
bool policy_inputs_save_memory(struct db *db, int64_t mission_id, const char *memory,
                               struct error *err);

/* Loads the latest readings of any mission since that time, oldest first. The caller frees them. */
bool policy_inputs_load_readings(struct db *db, int64_t since_ms, size_t limit,
                                 struct recent_reading **readings, size_t *count,
                                 struct error *err);
