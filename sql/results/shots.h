/* Stores the pictures that vehicles have taken, and reads them a page at a time. */
#pragma once

#include "core/base/json.h"
#include "core/results/result.h"
#include "sql/db/db.h"

/* Adds the shot, as one by the task's camera, unless it is a repeat. */
bool shots_add(struct db *db, uint32_t drone_id, int64_t task_id, const struct result *result,
               struct error *err);

/* How far the reading has come. A zeroed cursor is at the start. */
struct shot_cursor {
    int64_t time_ms;
    int64_t drone_id;
    bool is_at_end;
};

/* Returns the mission's next shots as a new list, in order of time, and moves the cursor. The shots
 * are as the mission's report has them. */
json_t *shots_next_page(struct db *db, int64_t mission_id, struct shot_cursor *cursor,
                        struct error *err);
