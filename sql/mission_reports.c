#include "core/base/memory.h"
#include "sql/missions.h"
#include "sql/query.h"
#include "sql/tasks.h"

#define SELECT_SUMMARY                                                                             \
    "SELECT id AS missionId, uid, name, state, paused, policy, requested_at AS requestedAt,"       \
    " started_at AS startedAt, measured_at AS measuredAt, finished_at AS finishedAt,"              \
    " (SELECT count(*) FROM mission_point WHERE mission_id = mission.id) AS pointCount,"           \
    " (SELECT count(*) FROM measurement WHERE mission_id = mission.id) AS measuredCount"           \
    " FROM mission"

static const char SELECT_MEASUREMENTS[] =
    "SELECT point_id AS pointId, drone_id AS droneId, time, magnitude, value, unit,"
    " samples AS sampleCount, spread, tilt,"
    " latitude AS 'position.latitude', longitude AS 'position.longitude',"
    " altitude AS 'position.altitude', height AS 'position.height'"
    " FROM (SELECT * FROM measurement WHERE mission_id = ? ORDER BY time DESC LIMIT ?)"
    " ORDER BY time, point_id";

/* Results go out at every change, so all of a long mission's would cost its length squared. */
enum { RESULTS_UNDER_WAY = 100 };

static const char SELECT_POINTS[] =
    "SELECT wanted.point_id AS pointId, wanted.name, wanted.latitude, wanted.longitude,"
    " CASE WHEN measurement.drone_id THEN 'measured' WHEN failure IS NOT NULL THEN 'failed'"
    "      WHEN vehicle.drone_id THEN 'assigned' ELSE 'waiting' END AS state,"
    " coalesce(measurement.drone_id, vehicle.drone_id) AS droneId, failure AS reason"
    " FROM mission_point AS wanted LEFT JOIN measurement USING (mission_id, point_id)"
    " LEFT JOIN vehicle ON vehicle.point_id = wanted.point_id"
    "   AND vehicle.task_id IN (SELECT id FROM task WHERE mission_id = ?1)"
    " WHERE wanted.mission_id = ?1 ORDER BY ordinal";

static const char SELECT_EVENTS[] = "SELECT time, message, drone_id AS droneId, point_id AS pointId"
                                    " FROM mission_event WHERE mission_id = ? ORDER BY id";

/* Clients poll for the times, so they are there from the start. */
static void complete_summary(json_t *summary)
{
    static const char *const keys[] = { "startedAt", "measuredAt", "finishedAt" };

    json_attach(summary, "paused", json_boolean(json_integer_at(summary, "paused")));
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!json_object_get(summary, keys[i])) {
            json_object_set_new(summary, keys[i], json_null());
        }
    }
}

json_t *missions_list(struct db *db, const struct list_filter *filter, struct error *err)
{
    json_t *list = db_select_json(
        db,
        SELECT_SUMMARY
        " WHERE (requested_at, id) < (coalesce(?1, 1e18), ?2)"
        "   AND (?3 IS NULL OR instr(lower(name), lower(?3)) OR CAST(id AS TEXT) = ?3)"
        "   AND (?4 IS NULL OR state = ?4)"
        "   AND (?5 IS NULL OR id IN (SELECT mission_id FROM task WHERE drone_id = ?5))"
        " ORDER BY requested_at DESC, id DESC LIMIT ?6",
        DB_VALUES(db_optional(filter->after_time_ms), db_integer(filter->after_id),
                  db_text(filter->search), db_text(filter->state), db_optional(filter->drone_id),
                  db_integer(filter->limit)),
        err);

    for (size_t i = 0; i < json_array_size(list); i++) {
        complete_summary(json_array_get(list, i));
    }
    return list;
}

json_t *missions_summary(struct db *db, int64_t mission_id, struct error *err)
{
    json_t *summary =
        db_select_by_id(db, SELECT_SUMMARY " WHERE id = ?", "mission", mission_id, err);

    if (summary) {
        complete_summary(summary);
    }
    return summary;
}

static json_t *load_mission(struct db *db, int64_t mission_id, bool in_full, struct error *err)
{
    const struct db_value *id = DB_VALUES(db_integer(mission_id));
    const struct list_filter its_tasks = { .mission_id = mission_id, .limit = INT64_MAX };

    if (!db_begin_reading(db, err)) {
        return NULL;
    }
    json_t *mission = missions_summary(db, mission_id, err);
    bool wants_all =
        in_full || json_integer_at(mission, "measuredAt") || json_integer_at(mission, "finishedAt");
    const struct db_value limit = db_integer(wants_all ? INT64_MAX : RESULTS_UNDER_WAY);
    bool ok = mission &&
              json_attach(mission, "measurements",
                          db_select_json(db, SELECT_MEASUREMENTS, DB_VALUES(id[0], limit), err));
    if (ok && in_full) {
        ok = json_attach(mission, "points", db_select_json(db, SELECT_POINTS, id, err)) &&
             json_attach(mission, "tasks", tasks_list(db, &its_tasks, err)) &&
             json_attach(mission, "events", db_select_json(db, SELECT_EVENTS, id, err));
    }
    return json_keep_if(db_end(db, ok, err), mission);
}

json_t *missions_results(struct db *db, int64_t mission_id, struct error *err)
{
    return load_mission(db, mission_id, false, err);
}

json_t *missions_report(struct db *db, int64_t mission_id, struct error *err)
{
    return load_mission(db, mission_id, true, err);
}

bool missions_newest_event(struct db *db, int64_t *number, struct error *err)
{
    return db_select_integer(db, "SELECT max(id) FROM mission_event", NULL, number, err);
}

static json_t *summary_even_if_deleted(struct db *db, int64_t mission_id, struct error *err)
{
    json_t *summary = missions_summary(db, mission_id, err);

    if (summary || err->kind != ERROR_NOT_FOUND) {
        return summary;
    }
    return json_pack("{s:I, s:s}", "missionId", (json_int_t)mission_id, "state", "deleted");
}

json_t *missions_changes(struct db *db, int64_t after, int64_t through, int64_t limit,
                         struct error *err)
{
    json_t *changes = db_select_json(
        db,
        "SELECT id AS number, mission_id AS missionId, time AS 'event.time',"
        " message AS 'event.message', drone_id AS 'event.droneId', point_id AS 'event.pointId'"
        " FROM mission_event WHERE id > ? AND id <= ? ORDER BY id LIMIT ?",
        DB_VALUES(db_integer(after), db_integer(through), db_integer(limit)), err);
    bool ok = changes;

    for (size_t i = 0; ok && i < json_array_size(changes); i++) {
        json_t *change = json_array_get(changes, i);
        json_t *summary = summary_even_if_deleted(db, json_integer_at(change, "missionId"), err);
        ok = json_object_update_new(change, summary) == 0;
    }
    return json_keep_if(ok, changes);
}

json_t *missions_measurements(struct db *db, const struct measurement_filter *filter,
                              const json_t *after, int64_t limit, struct error *err)
{
    return db_select_json(
        db,
        "SELECT mission_id AS missionId, mission.name AS missionName, point_id AS pointId,"
        " mission_point.name AS pointName, drone_id AS droneId, time, magnitude, value, unit,"
        " taken.latitude, taken.longitude, altitude, height, samples AS sampleCount, spread, tilt"
        " FROM measurement AS taken"
        " CROSS JOIN mission_point USING (mission_id, point_id) CROSS JOIN mission ON id = "
        "mission_id"
        " WHERE (mission_id, point_id) > (?1, ?2) AND mission_id <= coalesce(?3, 1e18)"
        "   AND (?4 IS NULL OR point_id = ?4) AND time BETWEEN ?5 AND ?6"
        " ORDER BY mission_id, point_id LIMIT ?7",
        DB_VALUES(db_integer(after ? json_integer_at(after, "missionId") : filter->mission_id),
                  db_integer(json_integer_at(after, "pointId")), db_optional(filter->mission_id),
                  db_optional(filter->point_id), db_integer(filter->start_ms),
                  db_integer(filter->end_ms), db_integer(limit)),
        err);
}
