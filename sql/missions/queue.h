/* Stores mission requests, and loads the missions that are queued or running. The rule that picks
 * the next mission is in ground/missions/scheduler.c. */
#pragma once

#include "core/mission/open_mission.h"
#include "core/mission/queued_mission.h"
#include "core/mission/request.h"
#include "sql/db/db.h"

/* Queues a mission with a copy of its points, all or nothing. A point named twice counts once. */
bool queue_add(struct db *db, const struct mission_request *request, int64_t now_ms,
               int64_t *mission_id, struct error *err);

/* Finds the mission that has this idempotency key; *mission_id is 0 if there is no such mission or
 * the key is NULL. Fails as "key_reused" if the mission's request had a different hash. */
bool queue_find_retried(struct db *db, const char *key, const char *hash, int64_t *mission_id,
                        struct error *err);

/* Counts the missions that have not started. */
bool queue_count(struct db *db, int64_t *count, struct error *err);

/* Counts the watches that are queued or running. */
bool queue_count_watches(struct db *db, int64_t *count, struct error *err);

/* Loads every mission that is queued or running. The caller frees the list, even after a failure.
 */
bool queue_load(struct db *db, int64_t now_ms, struct queued_mission **missions, size_t *count,
                struct error *err);

/* Loads a mission with the points that are due. The caller releases the mission, even after a
 * failure. */
bool queue_open(struct db *db, int64_t mission_id, int64_t now_ms, struct open_mission *mission,
                struct error *err);

/* The same, without the points. */
bool queue_open_terms(struct db *db, int64_t mission_id, struct open_mission *mission,
                      struct error *err);
