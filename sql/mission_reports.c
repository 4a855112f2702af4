#include <inttypes.h>

#include "core/base/memory.h"
#include "sql/missions.h"
#include "sql/query.h"
#include "sql/registry.h"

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

static const char SELECT_EVENTS[] =
    "SELECT time, message, drone_id AS droneId, point_id AS pointId"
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

json_t *missions_list(struct db *db, int64_t limit, struct error *err)
{
    json_t *list = db_select_json(db, SELECT_SUMMARY " ORDER BY requested_at DESC, id DESC LIMIT ?",
                                  DB_VALUES(db_integer(limit)), err);

    for (size_t i = 0; i < json_array_size(list); i++) {
        add_times_to_come(json_array_get(list, i));
    }
    return list;
}

static json_t *load_summary(struct db *db, int64_t mission_id, struct error *err)
{
    json_t *list =
        db_select_json(db, SELECT_SUMMARY " WHERE id = ?", DB_VALUES(db_integer(mission_id)), err);
    json_t *summary = json_incref(json_array_get(list, 0));

    if (summary) {
        add_times_to_come(summary);
    } else if (list) {
        error_set(err, ERROR_NOT_FOUND, "unknown_mission", "there is no mission %" PRId64,
                  mission_id);
    }
    json_decref(list);
    return summary;
}

static bool attach(json_t *mission, const char *key, json_t *list)
{
    return json_object_set_new(mission, key, list) == 0;
}

static json_t *load_mission(struct db *db, int64_t mission_id, bool in_full, struct error *err)
{
    const struct db_value *id = DB_VALUES(db_integer(mission_id));

    if (!db_begin_reading(db, err)) {
        return NULL;
    }
    json_t *mission = load_summary(db, mission_id, err);
    bool ok = mission &&
              attach(mission, "measurements", db_select_json(db, SELECT_MEASUREMENTS, id, err));
    if (ok && in_full) {
        ok = attach(mission, "points", db_select_json(db, SELECT_POINTS, id, err)) &&
             attach(mission, "tasks", registry_mission_tasks(db, mission_id, err)) &&
             attach(mission, "events", db_select_json(db, SELECT_EVENTS, id, err));
    }
    if (!db_end(db, ok, err)) {
        json_decref(mission);
        return NULL;
    }
    return mission;
}

json_t *missions_results(struct db *db, int64_t mission_id, struct error *err)
{
    return load_mission(db, mission_id, false, err);
}

json_t *missions_report(struct db *db, int64_t mission_id, struct error *err)
{
    return load_mission(db, mission_id, true, err);
}
