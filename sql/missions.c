#include "sql/missions.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "sql/query.h"

static bool insert_mission(struct db *db, const struct mission_request *request, int64_t now_ms,
                           int64_t *mission_id, struct error *err)
{
    return db_insert_with_id(db,
                             "INSERT INTO mission (id, name, state, policy, requested_at)"
                             " VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id",
                             DB_VALUES(db_optional(request->mission_id), db_text(request->name),
                                       db_text(request->point_count ? "queued" : "external"),
                                       db_text(request->policy), db_integer(now_ms)),
                             "mission", mission_id, err);
}

static bool copy_point(struct db *db, int64_t mission_id, int64_t point_id, size_t ordinal,
                       struct error *err)
{
    int64_t copied;

    /* The update changes nothing; it makes a repeated point return its row. */
    if (!db_select_integer(
            db,
            "INSERT INTO mission_point (mission_id, ordinal, point_id, name, latitude, longitude)"
            " SELECT ?, ?, id, name, latitude, longitude FROM point WHERE id = ?"
            " ON CONFLICT DO UPDATE SET ordinal = ordinal RETURNING point_id",
            DB_VALUES(db_integer(mission_id), db_integer((int64_t)ordinal), db_integer(point_id)),
            &copied, err)) {
        return false;
    }
    return copied ||
           FAIL(err, ERROR_NOT_FOUND, "unknown_point", "the site has no point %" PRId64, point_id);
}

bool missions_add(struct db *db, const struct mission_request *request, int64_t now_ms,
                  int64_t *mission_id, struct error *err)
{
    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = insert_mission(db, request, now_ms, mission_id, err);
    for (size_t i = 0; ok && i < request->point_count; i++) {
        ok = copy_point(db, *mission_id, request->point_ids[i], i, err);
    }
    return db_end(db, ok, err);
}

bool missions_count_queued(struct db *db, int64_t *count, struct error *err)
{
    return db_select_integer(db, "SELECT count(*) FROM mission WHERE state = 'queued'", NULL, count,
                             err);
}

static bool load_open_points(struct db *db, struct open_mission *mission, struct error *err)
{
    size_t capacity = 0;
    struct db_rows rows = db_query(
        db,
        "SELECT wanted.point_id, wanted.name, wanted.latitude, wanted.longitude, value, time"
        " FROM open_point AS wanted LEFT JOIN measurement AS latest"
        "   ON latest.point_id = wanted.point_id"
        "   AND latest.mission_id = (SELECT mission_id FROM last_visit WHERE id = wanted.point_id)"
        " WHERE wanted.mission_id = ? ORDER BY ordinal",
        DB_VALUES(db_integer(mission->id)));

    while (db_next(&rows)) {
        mission->points = memory_grow(mission->points, &capacity, mission->point_count + 1,
                                      sizeof *mission->points);
        mission->points[mission->point_count++] = (struct open_point){
            .id = db_integer_at(&rows, 0),
            .name = text_format("%s", db_text_at(&rows, 1)),
            .place = { db_real_at(&rows, 2), db_real_at(&rows, 3) },
            .last_value = db_real_at(&rows, 4),
            .last_time_ms = db_integer_at(&rows, 5),
        };
    }
    return db_finish(&rows, err);
}

bool missions_load_open(struct db *db, struct open_mission *mission, struct error *err)
{
    struct db_rows rows =
        db_query(db,
                 "SELECT id, policy, state = 'running' AS started, paused FROM mission"
                 " WHERE state IN ('queued', 'running')"
                 "   AND EXISTS (SELECT 1 FROM open_point WHERE mission_id = mission.id)"
                 " ORDER BY started DESC, requested_at, id LIMIT 1",
                 NULL);

    *mission = (struct open_mission){ 0 };
    if (db_next(&rows)) {
        mission->id = db_integer_at(&rows, 0);
        mission->policy = text_format("%s", db_text_at(&rows, 1));
        mission->started = db_integer_at(&rows, 2);
        mission->paused = db_integer_at(&rows, 3);
    }
    return db_finish(&rows, err) && load_open_points(db, mission, err);
}

void open_mission_release(struct open_mission *mission)
{
    for (size_t i = 0; i < mission->point_count; i++) {
        free(mission->points[i].name);
    }
    free(mission->points);
    free(mission->policy);
    *mission = (struct open_mission){ 0 };
}

bool missions_start(struct db *db, int64_t mission_id, int64_t now_ms, struct error *err)
{
    return db_execute(db, "UPDATE mission SET state = 'running', started_at = ? WHERE id = ?",
                      DB_VALUES(db_integer(now_ms), db_integer(mission_id)), err);
}

static bool check_changed(struct db *db, int64_t mission_id, struct error *err)
{
    json_t *summary = db_changes(db) ? NULL : missions_summary(db, mission_id, err);

    if (summary) {
        error_set(err, ERROR_CONFLICT, "mission_over",
                  "mission %" PRId64 " is %s, not queued or running", mission_id,
                  json_string_value(json_object_get(summary, "state")));
    }
    json_decref(summary);
    return db_changes(db);
}

bool missions_set_paused(struct db *db, int64_t mission_id, bool paused, struct error *err)
{
    return db_execute(
               db, "UPDATE mission SET paused = ? WHERE id = ? AND state IN ('queued', 'running')",
               DB_VALUES(db_integer(paused), db_integer(mission_id)), err) &&
           check_changed(db, mission_id, err);
}

bool missions_abort(struct db *db, int64_t mission_id, int64_t now_ms, struct error *err)
{
    if (!db_begin(db, err)) {
        return false;
    }
    bool ok =
        db_execute(db,
                   "UPDATE mission SET state = 'aborted', paused = FALSE, finished_at = ?"
                   " WHERE id = ? AND state IN ('queued', 'running')",
                   DB_VALUES(db_integer(now_ms), db_integer(mission_id)), err) &&
        check_changed(db, mission_id, err) &&
        db_execute(
            db,
            "UPDATE mission_point SET failure = 'the mission was aborted.' WHERE mission_id = ?1"
            " AND point_id IN (SELECT point_id FROM open_point WHERE mission_id = ?1)",
            DB_VALUES(db_integer(mission_id)), err);
    return db_end(db, ok, err);
}

static bool insert_measurement(struct db *db, const struct mesh_measurement *taken,
                               int64_t *inserted, struct error *err)
{
    return db_select_integer(
        db,
        "INSERT INTO measurement (mission_id, point_id, drone_id, time, magnitude, value, unit,"
        "                         latitude, longitude, altitude, height, samples, spread, tilt, "
        "delivered)"
        " SELECT mission_id, point_id, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, FALSE FROM open_point"
        " WHERE mission_id = ? AND point_id = ? RETURNING 1",
        DB_VALUES(db_integer(taken->vehicle_id), db_integer(taken->time_ms),
                  db_text(taken->magnitude), db_real(taken->value), db_text(taken->unit),
                  db_real(taken->position.point.latitude_deg),
                  db_real(taken->position.point.longitude_deg), db_real(taken->position.altitude_m),
                  db_real(taken->position.height_m), db_optional(taken->sample_count),
                  db_real(taken->spread), db_real(taken->tilt_deg), db_integer(taken->mission_id),
                  db_integer(taken->point_id)),
        inserted, err);
}

static bool stamp_if_all_measured(struct db *db, int64_t mission_id, struct error *err)
{
    return db_execute(
        db,
        "UPDATE mission SET measured_at = (SELECT max(time) FROM measurement WHERE mission_id = ?1)"
        " WHERE id = ?1 AND (SELECT count(*) FROM measurement WHERE mission_id = ?1)"
        "                 = (SELECT count(*) FROM mission_point WHERE mission_id = ?1)",
        DB_VALUES(db_integer(mission_id)), err);
}

bool missions_add_measurement(struct db *db, const struct mesh_measurement *measurement,
                              bool *stored, struct error *err)
{
    int64_t inserted = 0;

    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = insert_measurement(db, measurement, &inserted, err) &&
              (!inserted || stamp_if_all_measured(db, measurement->mission_id, err));
    *stored = inserted;
    return db_end(db, ok, err);
}

bool missions_load_undelivered(struct db *db, struct mission_reading **readings, size_t *count,
                               struct error *err)
{
    size_t capacity = 0;
    struct db_rows rows = db_query(
        db,
        "SELECT min(task.id), sensor_id, mission_id, measurement.point_id, time, value, latitude,"
        " longitude, height, altitude, magnitude, unit, samples, spread, tilt FROM measurement"
        " JOIN task USING (mission_id, drone_id) JOIN vehicle USING (drone_id)"
        " WHERE NOT delivered GROUP BY mission_id, measurement.point_id",
        NULL);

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

bool missions_mark_delivered(struct db *db, struct error *err)
{
    return db_execute(db, "UPDATE measurement SET delivered = TRUE WHERE NOT delivered", NULL, err);
}

bool missions_give_up_point(struct db *db, int64_t mission_id, int64_t point_id, const char *reason,
                            struct error *err)
{
    return db_execute(
        db, "UPDATE mission_point SET failure = ? WHERE mission_id = ? AND point_id = ?",
        DB_VALUES(db_text(reason), db_integer(mission_id), db_integer(point_id)), err);
}

bool missions_finish_one(struct db *db, int64_t now_ms, int64_t *mission_id, bool *failed,
                         struct error *err)
{
    struct db_rows rows =
        db_query(db,
                 "UPDATE mission SET finished_at = ?, paused = FALSE,"
                 "   state = iif(measured_at IS NULL, 'failed', 'done')"
                 " WHERE id = (SELECT id FROM mission AS flown WHERE state IN ('queued', 'running')"
                 "   AND NOT EXISTS (SELECT 1 FROM open_point WHERE mission_id = flown.id)"
                 "   AND NOT EXISTS (SELECT 1 FROM vehicle JOIN task ON task.id = vehicle.task_id"
                 "                   WHERE task.mission_id = flown.id))"
                 " RETURNING id, state = 'failed'",
                 DB_VALUES(db_integer(now_ms)));
    bool found = db_next(&rows);

    *mission_id = found ? db_integer_at(&rows, 0) : 0;
    *failed = found && db_integer_at(&rows, 1);
    return db_finish(&rows, err);
}

bool missions_add_event(struct db *db, const struct mission_event *event, struct error *err)
{
    /* Through the mission's row, so that an event about a mission that is gone is dropped. */
    return db_execute(db,
                      "INSERT INTO mission_event (mission_id, time, drone_id, point_id, message)"
                      " SELECT id, ?, ?, ?, ? FROM mission WHERE id = ?",
                      DB_VALUES(db_integer(event->time_ms), db_optional(event->drone_id),
                                db_optional(event->point_id), db_text(event->message),
                                db_integer(event->mission_id)),
                      err);
}
