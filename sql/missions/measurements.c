/* Stores the vehicles' measurements, and tracks whether each has reached the history. */
#include <assert.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/mission/request.h"
#include "sql/db/query.h"
#include "sql/missions/missions.h"

#define HAS_NO_FAILURE                                                                             \
    "NOT EXISTS (SELECT 1 FROM mission_point WHERE mission_id = ?1 AND failure NOTNULL)"

/* A measurement that was taken in time counts, even if it arrives after its point was given up. */
static bool insert_measurement(struct db *db, const struct mesh_measurement *taken,
                               int64_t *inserted, struct error *err)
{
    return db_select_integer(
        db,
        "INSERT INTO measurement (mission_id, point_id, drone_id, time, magnitude, value, unit,"
        "   latitude, longitude, altitude, height, samples, spread, tilt, delivered, serial)"
        " SELECT mission_id, point_id, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, FALSE, last_serial + 1"
        " FROM mission_point JOIN mission ON id = mission_id WHERE mission_id = ? AND point_id = ?"
        "   AND hidden ISNULL AND (due_at NOTNULL OR ((failure NOTNULL OR every_s NOTNULL)"
        "     AND ?2 <= coalesce(deadline, ?2) AND ?2 <= coalesce(finished_at, ?2)))"
        " ON CONFLICT DO NOTHING RETURNING 1",
        DB_VALUES(db_integer(taken->vehicle_id), db_integer(taken->time_ms),
                  db_text(taken->magnitude), db_real(taken->value), db_text(taken->unit),
                  db_real(taken->position.point.latitude_deg),
                  db_real(taken->position.point.longitude_deg), db_real(taken->position.altitude_m),
                  db_real(taken->position.height_m), db_optional(taken->sample_count),
                  db_real(taken->spread), db_real(taken->tilt_deg), db_integer(taken->mission_id),
                  db_integer(taken->point_id)),
        inserted, err);
}

static bool postpone_point(struct db *db, const struct mesh_measurement *taken, struct error *err)
{
    return db_execute(
        db,
        "UPDATE mission_point SET due_at = ("
        "  SELECT CAST(max(due_at, ?3 + 1000 * every_s) AS INTEGER) FROM mission WHERE id = ?1)"
        " WHERE mission_id = ?1 AND point_id = ?2",
        DB_VALUES(db_integer(taken->mission_id), db_integer(taken->point_id),
                  db_integer(taken->time_ms)),
        err);
}

/* A standing request does not return to a point that it has given up, so that point keeps its
 * reason. */
static bool clear_point_failure(struct db *db, const struct mesh_measurement *taken,
                                struct error *err)
{
    return db_execute(db,
                      "UPDATE mission_point SET failure_code = NULL, failure = NULL"
                      " WHERE mission_id = ?1 AND point_id = ?2 AND failure NOTNULL"
                      "   AND (SELECT every_s ISNULL FROM mission WHERE id = ?1)",
                      DB_VALUES(db_integer(taken->mission_id), db_integer(taken->point_id)), err);
}

static bool stamp_if_all_measured(struct db *db, int64_t mission_id, struct error *err)
{
    const struct db_value *id = DB_VALUES(db_integer(mission_id));

    return db_execute(db,
                      "UPDATE mission SET state = 'done' WHERE id = ?1 AND state = 'failed' "
                      "AND " HAS_NO_FAILURE,
                      id, err) &&
           db_execute(db,
                      "UPDATE mission SET measured_at = (SELECT max(time) FROM measurement WHERE "
                      "mission_id = ?1)"
                      " WHERE id = ?1 AND (measured_at ISNULL OR by_hand)"
                      "   AND NOT EXISTS (SELECT 1 FROM mission_point WHERE mission_id = ?1 AND "
                      "due_at = 0)"
                      "   AND " HAS_NO_FAILURE,
                      id, err);
}

bool missions_add_measurement(struct db *db, const struct mesh_measurement *measurement,
                              bool *stored, struct error *err)
{
    int64_t inserted = 0;

    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = insert_measurement(db, measurement, &inserted, err) &&
              (!inserted ||
               (postpone_point(db, measurement, err) && clear_point_failure(db, measurement, err) &&
                stamp_if_all_measured(db, measurement->mission_id, err)));
    *stored = inserted;
    return db_end(db, ok, err);
}

static bool add_manual_point(struct db *db, const struct mesh_measurement *taken, int64_t *point_id,
                             struct error *err)
{
    return db_select_integer(
        db,
        "INSERT INTO mission_point (mission_id, point_id, ordinal, name, latitude, longitude, "
        "due_at)"
        " SELECT ?1, last_id + 1, count, 'By hand', ?2, ?3, 0 FROM ("
        "   SELECT max(coalesce(max(point_id), 0), ?4) AS last_id, count(*) AS count"
        "   FROM mission_point WHERE mission_id = ?1)"
        " RETURNING point_id",
        DB_VALUES(db_integer(taken->mission_id), db_real(taken->position.point.latitude_deg),
                  db_real(taken->position.point.longitude_deg),
                  db_integer(MISSION_COORDINATE_POINT_IDS)),
        point_id, err);
}

bool missions_add_manual_measurement(struct db *db, struct mesh_measurement *measurement,
                                     struct error *err)
{
    bool stored;

    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = add_manual_point(db, measurement, &measurement->point_id, err) &&
              missions_add_measurement(db, measurement, &stored, err);
    return db_end(db, ok, err);
}

bool missions_has_manual_measurement(struct db *db, const struct mesh_measurement *measurement,
                                     bool *is_stored, struct error *err)
{
    int64_t found = 0;
    bool ok = db_select_integer(
        db,
        "SELECT 1 FROM measurement INDEXED BY measurement_off_site"
        " WHERE point_id > 1000000000 AND time = ? AND drone_id = ?",
        DB_VALUES(db_integer(measurement->time_ms), db_integer(measurement->vehicle_id)), &found,
        err);

    static_assert(MISSION_COORDINATE_POINT_IDS == 1000000000, "the index has this number");
    *is_stored = found;
    return ok;
}

bool missions_load_undelivered(struct db *db, size_t limit, struct mission_reading **readings,
                               size_t *count, struct error *err)
{
    size_t capacity = 0;
    struct db_rows rows = db_query(
        db,
        "SELECT min(task.id), sensor_id, mission_id, measurement.point_id, time, value, latitude,"
        " longitude, height, altitude, magnitude, unit, samples, spread, tilt"
        " FROM measurement INDEXED BY measurement_undelivered"
        " CROSS JOIN task INDEXED BY task_by_mission USING (mission_id, drone_id)"
        " JOIN vehicle USING (drone_id)"
        " WHERE NOT delivered GROUP BY mission_id, measurement.point_id, time LIMIT ?",
        DB_VALUES(db_integer((int64_t)limit)));

    *readings = NULL;
    for (*count = 0; db_next(&rows); ++*count) {
        struct mesh_measurement taken = {
            .mission_id = db_integer_at(&rows, 2),
            .point_id = db_integer_at(&rows, 3),
            .time_ms = db_integer_at(&rows, 4),
            .value = db_real_at(&rows, 5),
            .position = { { db_real_at(&rows, 6), db_real_at(&rows, 7) },
                          db_real_at(&rows, 8),
                          db_real_at(&rows, 9) },
            .sample_count = (uint32_t)db_integer_at(&rows, 12),
            .spread = db_real_at(&rows, 13),
            .tilt_deg = db_real_at(&rows, 14),
        };
        text_copy(taken.magnitude, sizeof taken.magnitude, db_text_at(&rows, 10));
        text_copy(taken.unit, sizeof taken.unit, db_text_at(&rows, 11));
        *readings = memory_grow(*readings, &capacity, *count + 1, sizeof **readings);
        (*readings)[*count] =
            (struct mission_reading){ taken, db_integer_at(&rows, 0), db_integer_at(&rows, 1) };
    }
    return db_finish(&rows, err);
}

bool missions_mark_delivered(struct db *db, const struct mesh_measurement *measurement,
                             struct error *err)
{
    return db_execute(db,
                      "UPDATE measurement SET delivered = TRUE WHERE mission_id = ? AND point_id = "
                      "? AND time = ?",
                      DB_VALUES(db_integer(measurement->mission_id),
                                db_integer(measurement->point_id),
                                db_integer(measurement->time_ms)),
                      err);
}
