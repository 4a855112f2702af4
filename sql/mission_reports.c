#include "core/base/memory.h"
#include "sql/missions.h"
#include "sql/query.h"
#include "sql/tasks.h"

#define SELECT_SUMMARY                                                                             \
    "SELECT id AS missionId, name, state, policy, requested_at AS requestedAt,"                    \
    " started_at AS startedAt, measured_at AS measuredAt, finished_at AS finishedAt,"              \
    " (SELECT count(*) FROM mission_point WHERE mission_id = mission.id) AS pointCount,"           \
    " (SELECT count(*) FROM measurement WHERE mission_id = mission.id) AS measuredCount"           \
    " FROM mission"

static const char SELECT_MEASUREMENTS[] =
    "SELECT point_id AS pointId, drone_id AS droneId, time, magnitude, value, unit,"
    " latitude AS 'position.latitude', longitude AS 'position.longitude',"
    " altitude AS 'position.altitude', height AS 'position.height'"
    " FROM measurement WHERE mission_id = ? ORDER BY time, point_id";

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

/* Clients poll for these, so they are there from the start. */
static void add_times_to_come(json_t *summary)
{
    static const char *const keys[] = { "startedAt", "measuredAt", "finishedAt" };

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
        add_times_to_come(json_array_get(list, i));
    }
    return list;
}

json_t *missions_summary(struct db *db, int64_t mission_id, struct error *err)
{
    json_t *summary =
        db_select_by_id(db, SELECT_SUMMARY " WHERE id = ?", "mission", mission_id, err);

    if (summary) {
        add_times_to_come(summary);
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
    bool ok = mission && json_attach(mission, "measurements",
                                     db_select_json(db, SELECT_MEASUREMENTS, id, err));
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
