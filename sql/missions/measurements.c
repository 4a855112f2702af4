/* Stores single measurements, and marks points as done. sql/results/ stores the other results. */
#include <assert.h>

#include "core/mission/request.h"
#include "sql/db/query.h"
#include "sql/missions/missions.h"
#include "sql/registry/equipment.h"

#define HAS_NO_FAILURE                                                                             \
    "NOT EXISTS (SELECT 1 FROM mission_point WHERE mission_id = ?1 AND failure NOTNULL)"

/* Whether a point still wants work that was done at the time ?2. Work that was done in time counts,
 * even if it is heard of after its point was given up. */
#define IS_WANTED                                                                                  \
    "hidden ISNULL AND (due_at NOTNULL OR ((failure NOTNULL OR every_s NOTNULL)"                   \
    " AND ?2 <= coalesce(deadline, ?2) AND ?2 <= coalesce(finished_at, ?2)))"

static bool insert_measurement(struct db *db, const struct mesh_measurement *taken,
                               int64_t *inserted, struct error *err)
{
    int64_t sensor_id = 0;

    return equipment_find_sensor(db, taken->vehicle_id, taken->mission_id, taken->magnitude,
                                 &sensor_id, err) &&
           db_select_integer(
               db,
               "INSERT INTO measurement (mission_id, point_id, drone_id, time, sensor_id,"
               "   magnitude, value, unit, latitude, longitude, altitude, height, samples, spread,"
               "   tilt, delivered, serial)"
               " SELECT mission_id, point_id, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, FALSE,"
               "   last_serial + 1 FROM mission_point JOIN mission ON id = mission_id"
               " WHERE mission_id = ? AND point_id = ? AND " IS_WANTED
               " ON CONFLICT DO NOTHING RETURNING 1",
               DB_VALUES(db_integer(taken->vehicle_id), db_integer(taken->time_ms),
                         db_optional(sensor_id), db_text(taken->magnitude), db_real(taken->value),
                         db_text(taken->unit), db_real(taken->position.point.latitude_deg),
                         db_real(taken->position.point.longitude_deg),
                         db_real(taken->position.altitude_m), db_real(taken->position.height_m),
                         db_optional(taken->sample_count), db_real(taken->spread),
                         db_real(taken->tilt_deg), db_integer(taken->mission_id),
                         db_integer(taken->point_id)),
               inserted, err);
}

static bool postpone_point(struct db *db, int64_t mission_id, int64_t point_id, int64_t time_ms,
                           struct error *err)
{
    return db_execute(
        db,
        "UPDATE mission_point SET due_at = ("
        "  SELECT CAST(max(due_at, ?3 + 1000 * every_s) AS INTEGER) FROM mission WHERE id = ?1)"
        " WHERE mission_id = ?1 AND point_id = ?2"
        "   AND (SELECT watch ISNULL FROM mission WHERE id = ?1)",
        DB_VALUES(db_integer(mission_id), db_integer(point_id), db_integer(time_ms)), err);
}

/* A standing request does not return to a point that it has given up, so that point keeps its
 * reason. */
static bool clear_point_failure(struct db *db, int64_t mission_id, int64_t point_id,
                                struct error *err)
{
    return db_execute(db,
                      "UPDATE mission_point SET failure_code = NULL, failure = NULL"
                      " WHERE mission_id = ?1 AND point_id = ?2 AND failure NOTNULL"
                      "   AND (SELECT every_s ISNULL FROM mission WHERE id = ?1)",
                      DB_VALUES(db_integer(mission_id), db_integer(point_id)), err);
}

static bool stamp_if_all_measured(struct db *db, int64_t mission_id, struct error *err)
{
    const struct db_value *id = DB_VALUES(db_integer(mission_id));

    return db_execute(db,
                      "UPDATE mission SET state = 'done' WHERE id = ?1"
                      " AND (state = 'failed' OR (state = 'aborted' AND every_s ISNULL))"
                      " AND " HAS_NO_FAILURE,
                      id, err) &&
           db_execute(db,
                      "UPDATE mission SET measured_at ="
                      "   (SELECT max(last_time) FROM mission_point WHERE mission_id = ?1)"
                      " WHERE id = ?1 AND (measured_at ISNULL OR by_hand) AND watch ISNULL"
                      "   AND NOT EXISTS (SELECT 1 FROM mission_point WHERE mission_id = ?1 AND "
                      "due_at = 0)"
                      "   AND " HAS_NO_FAILURE,
                      id, err);
}

static bool close_point(struct db *db, int64_t mission_id, int64_t point_id, int64_t time_ms,
                        struct error *err)
{
    return postpone_point(db, mission_id, point_id, time_ms, err) &&
           clear_point_failure(db, mission_id, point_id, err) &&
           stamp_if_all_measured(db, mission_id, err);
}

bool missions_append_point_title(struct db *db, int64_t mission_id, int64_t point_id,
                                 struct buffer *text, struct error *err)
{
    struct db_rows rows =
        db_query(db,
                 "SELECT coalesce((SELECT name FROM mission_point WHERE mission_id = ?1"
                 "   AND point_id = ?2 AND path NOTNULL), 'point ' || ?2)",
                 DB_VALUES(db_integer(mission_id), db_integer(point_id)));

    if (db_next(&rows)) {
        buffer_append_text(text, db_text_at(&rows, 0));
    }
    return db_finish(&rows, err);
}

bool missions_complete_point(struct db *db, int64_t mission_id, int64_t point_id, uint32_t drone_id,
                             int64_t time_ms, bool *is_new, struct error *err)
{
    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = db_execute(
        db,
        "UPDATE mission_point SET done_by = ?1, last_time = ?2, done_serial = last_serial + 1"
        " FROM mission WHERE id = ?3 AND mission_id = ?3 AND point_id = ?4"
        "   AND coalesce(last_time, 0) < ?2 AND " IS_WANTED,
        DB_VALUES(db_integer(drone_id), db_integer(time_ms), db_integer(mission_id),
                  db_integer(point_id)),
        err);

    *is_new = ok && db_changes(db) > 0;
    if (*is_new) {
        ok = db_execute(db, "UPDATE mission SET last_serial = last_serial + 1 WHERE id = ?",
                        DB_VALUES(db_integer(mission_id)), err) &&
             close_point(db, mission_id, point_id, time_ms, err);
    }
    return db_end(db, ok, err);
}

bool missions_add_measurement(struct db *db, const struct mesh_measurement *measurement,
                              bool *stored, struct error *err)
{
    int64_t inserted = 0;

    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = insert_measurement(db, measurement, &inserted, err) &&
              (!inserted || close_point(db, measurement->mission_id, measurement->point_id,
                                        measurement->time_ms, err));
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
        " WHERE point_id > 1000000000 AND sequence = 0 AND time = ? AND drone_id = ?"
        "   AND magnitude = ?",
        DB_VALUES(db_integer(measurement->time_ms), db_integer(measurement->vehicle_id),
                  db_text(measurement->magnitude)),
        &found, err);

    static_assert(MISSION_COORDINATE_POINT_IDS == 1000000000, "the index has this number");
    *is_stored = found;
    return ok;
}
