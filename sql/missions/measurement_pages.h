/* Reads the measurements of any missions a page at a time, ordered by mission, point and time. */
#pragma once

#include "core/base/json.h"
#include "sql/db/db.h"

struct measurement_filter {
    int64_t mission_id; /* 0 for any mission. */
    int64_t point_id;   /* 0 for any point. */
    int64_t start_ms;
    int64_t end_ms;
    const char *magnitude; /* NULL for any magnitude. */
};

/* How far the reading has come. A zeroed cursor is at the start. */
struct measurement_cursor {
    int64_t mission_id;
    int64_t point_id;
    int64_t time_ms;
    int64_t sequence;
    bool is_at_end;
};

/* Returns the next page as a new list, and moves the cursor. A page looks at a limited number of
 * measurements, so it may be empty although the cursor is not at the end. */
json_t *measurement_pages_next(struct db *db, const struct measurement_filter *filter,
                               struct measurement_cursor *cursor, struct error *err);
