#include "sql/missions/import_lists.h"

#include <inttypes.h>

#include "core/base/memory.h"
#include "sql/db/query.h"
#include "sql/db/slices.h"

enum { MAX_COLUMNS = 15, PAGE_ROWS = 1000 };

/* An insertion's ?1 is the mission, and its other parameters are the selected columns. */
struct copy_statements {
    const char *select;
    const char *insert;
};

#define NEXT_SERIAL "(SELECT iif(hidden ISNULL, last_serial + 1, 0) FROM mission WHERE id = ?1)"
#define BEFORE_LATEST_EVENTS "(SELECT max(rowid) - 500 FROM event)"

static const char INSERT_EVENT[] =
    "INSERT INTO mission_event (mission_id, time, drone_id, point_id, code, message)"
    " VALUES (?, ?, ?, ?, ?, ?)";

static const struct copy_statements HIDDEN_COPIES[] = {
    { "SELECT rowid - 1, point_id, name, latitude, longitude, height, failure_code, failure,"
      " path, seconds, height_above_ground FROM point ORDER BY rowid",
      "INSERT INTO mission_point (mission_id, ordinal, point_id, name, latitude, longitude, height,"
      " failure_code, failure, path, seconds, height_above_ground)"
      " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
      " ON CONFLICT DO UPDATE SET failure_code = excluded.failure_code, failure = excluded.failure"
      " WHERE excluded.failure NOTNULL AND EXISTS (SELECT 1 FROM mission WHERE " IS_CUT_SHORT ")" },

    /* Measurements are stored by point, and indexed by time. Adding them in either order would
     * rewrite a page of the other for each row. So they go in blocks of the file's order, which is
     * that of time, and point by point within a block. */
    { "SELECT * FROM measurement ORDER BY rowid / 50000, point_id, rowid",
      "INSERT INTO measurement (mission_id, point_id, drone_id, time, magnitude, value, unit,"
      " latitude, longitude, altitude, height, samples, spread, tilt, sensor_id, sequence, serial)"
      " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, coalesce(?, 0), " NEXT_SERIAL ")"
      " ON CONFLICT DO NOTHING" },

    { "SELECT * FROM shot ORDER BY rowid",
      "INSERT INTO shot (mission_id, point_id, drone_id, time, camera_id, image_index, file,"
      " latitude, longitude, altitude, height, roll, pitch, yaw, serial)"
      " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, " NEXT_SERIAL
      ") ON CONFLICT DO NOTHING" },

    { "SELECT point_id, done_time, done_by FROM point WHERE done_time NOTNULL",
      "UPDATE mission_point SET last_time = ?3, done_by = ?4"
      " WHERE mission_id = ?1 AND point_id = ?2 AND coalesce(last_time, 0) < ?3" },

    { "SELECT * FROM event WHERE rowid <= " BEFORE_LATEST_EVENTS " ORDER BY rowid", INSERT_EVENT },
};

static const struct copy_statements LATEST_EVENTS = {
    "SELECT * FROM event WHERE rowid > " BEFORE_LATEST_EVENTS " ORDER BY rowid", INSERT_EVENT
};

struct copy {
    const struct import_target *target;
    const char *insert;
    struct db_rows rows; /* is at the row to copy next */
};

static bool check_not_deleted(void *context, struct error *err)
{
    const struct import_target *target = ((const struct copy *)context)->target;
    int64_t is_there = 0;

    return db_select_integer(target->db, "SELECT 1 FROM mission WHERE id = ? AND uid = ?",
                             DB_VALUES(db_integer(target->mission_id), db_text(target->uid)),
                             &is_there, err) &&
           (is_there || FAIL(err, ERROR_CONFLICT, "unknown_mission",
                             "mission %" PRId64 " was deleted while it was being imported",
                             target->mission_id));
}

static bool copy_row(void *context, bool *is_done, struct error *err)
{
    struct copy *copy = context;
    struct db_value values[1 + MAX_COLUMNS + 1] = { db_integer(copy->target->mission_id) };

    db_row_to_values(&copy->rows, values + 1, MAX_COLUMNS);

    bool ok = db_execute(copy->target->db, copy->insert, values, err);
    *is_done = !db_next(&copy->rows);
    return ok;
}

/* The first row is fetched before fleet.db is locked, because that is when the rows are sorted. */
static bool copy_list(const struct import_target *target, struct db *staged,
                      const struct copy_statements *statements, struct error *err)
{
    struct copy copy = { target, statements->insert, db_query(staged, statements->select, NULL) };
    const struct sliced_job job = { check_not_deleted, copy_row, &copy };
    bool ok = !db_next(&copy.rows) || db_write_in_slices(target->db, &job, err);

    return db_finish(&copy.rows, err) && ok;
}

/* Each stored event cancels one staged event, so an event that really happened twice is kept twice.
 * *after_id becomes the last event of the page, or 0 if no events were left. */
static bool drop_page_of_events(const struct import_target *target, struct db *staged,
                                int64_t *after_id, struct error *err)
{
    json_t *page = db_select_json(
        target->db,
        "SELECT id, time, message FROM mission_event WHERE mission_id = ? AND id > ?"
        " ORDER BY id LIMIT ?",
        DB_VALUES(db_integer(target->mission_id), db_integer(*after_id), db_integer(PAGE_ROWS)),
        err);
    bool ok = page &&
              (json_array_size(page) == 0 ||
               db_execute(staged, "CREATE INDEX IF NOT EXISTS event_alike ON event (time, message)",
                          NULL, err));

    *after_id = 0;
    for (size_t i = 0; ok && i < json_array_size(page); i++) {
        const json_t *event = json_array_get(page, i);
        *after_id = json_integer_at(event, "id");
        ok = db_execute(staged,
                        "DELETE FROM event WHERE rowid ="
                        " (SELECT min(rowid) FROM event WHERE time = ? AND message = ?)",
                        DB_VALUES(db_integer(json_integer_at(event, "time")),
                                  db_text(json_text_at(event, "message"))),
                        err);
    }
    json_decref(page);
    return ok;
}

bool import_lists_copy(const struct import_target *target, struct staging *lists, struct error *err)
{
    int64_t after_id = 0;
    bool ok;

    do {
        ok = drop_page_of_events(target, staging_db(lists), &after_id, err);
    } while (ok && after_id);
    for (size_t i = 0; ok && i < COUNT_OF(HIDDEN_COPIES); i++) {
        ok = copy_list(target, staging_db(lists), &HIDDEN_COPIES[i], err);
    }
    return ok;
}

bool import_lists_finish(const struct import_target *target, struct staging *lists,
                         struct error *err)
{
    struct copy copy = { target, LATEST_EVENTS.insert,
                         db_query(staging_db(lists), LATEST_EVENTS.select, NULL) };
    bool ok = check_not_deleted(&copy, err);

    for (bool is_done = !db_next(&copy.rows); ok && !is_done;) {
        ok = copy_row(&copy, &is_done, err);
    }
    return db_finish(&copy.rows, err) && ok;
}
