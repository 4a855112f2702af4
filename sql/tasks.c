#include "sql/tasks.h"

#include <inttypes.h>

#include "sql/devices.h"
#include "sql/missions.h"
#include "sql/query.h"

#define SELECT_TASK                                                                                \
    "SELECT task.id AS taskId, mission_id AS missionId, drone_id AS 'drone.droneId',"              \
    " drone.name AS 'drone.name' FROM task LEFT JOIN drone ON drone.id = drone_id"

/* Parameters: 1 the id to start after, 2 mission, 3 drone, 4 sensor, 5 limit. */
#define MATCHING                                                                                   \
    " task.id > ?1 AND (?3 IS NULL OR drone_id = ?3)"                                              \
    " AND (?4 IS NULL OR task.id IN (SELECT task_id FROM task_sensor WHERE sensor_id = ?4))"       \
    " ORDER BY task.id LIMIT ?5"

static bool attach_devices(struct db *db, int64_t task_id, enum device_kind kind,
                           const struct id_list *devices, struct error *err)
{
    const char *sql = kind == DEVICE_SENSOR ? "INSERT OR IGNORE INTO task_sensor VALUES (?, ?)"
                                            : "INSERT OR IGNORE INTO task_camera VALUES (?, ?)";
    bool ok = true;

    for (size_t i = 0; ok && i < devices->count; i++) {
        ok = devices_check(db, kind, devices->ids[i], err) &&
             db_execute(db, sql, DB_VALUES(db_integer(task_id), db_integer(devices->ids[i])), err);
    }
    return ok;
}

bool tasks_add(struct db *db, struct task *task, struct error *err)
{
    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = json_discard(missions_summary(db, task->mission_id, err)) &&
              devices_check(db, DEVICE_DRONE, task->drone_id, err) &&
              db_insert_with_id(db,
                                "INSERT INTO task (id, mission_id, drone_id) VALUES (?, ?, ?)"
                                " ON CONFLICT DO NOTHING RETURNING id",
                                DB_VALUES(db_optional(task->id), db_integer(task->mission_id),
                                          db_integer(task->drone_id)),
                                "task", &task->id, err) &&
              attach_devices(db, task->id, DEVICE_SENSOR, &task->sensors, err) &&
              attach_devices(db, task->id, DEVICE_CAMERA, &task->cameras, err);
    return db_end(db, ok, err);
}

bool tasks_check_stream(struct db *db, const struct stream_name *stream, struct error *err)
{
    struct db_rows rows =
        db_query(db,
                 "SELECT mission_id, drone_id = ?2,"
                 " EXISTS (SELECT 1 FROM task_sensor WHERE task_id = ?1 AND sensor_id = ?2)"
                 " FROM task WHERE id = ?1",
                 DB_VALUES(db_integer(stream->task_id), db_integer(stream->source_id)));
    int64_t mission_id = db_next(&rows) ? db_integer_at(&rows, 0) : 0;
    bool uses_source = mission_id && db_integer_at(&rows, stream->kind == STREAM_DRONE ? 1 : 2);

    if (!db_finish(&rows, err)) {
        return false;
    }
    if (!mission_id) {
        return FAIL(err, ERROR_NOT_FOUND, "unknown_task",
                    "there is no task %" PRId64 "; POST /task registers one", stream->task_id);
    }
    if (stream->mission_id && stream->mission_id != mission_id) {
        return FAIL(err, ERROR_NOT_FOUND, "wrong_mission",
                    "task %" PRId64 " belongs to mission %" PRId64 ", not to mission %" PRId64,
                    stream->task_id, mission_id, stream->mission_id);
    }
    return !stream->source_id || uses_source ||
           FAIL(err, ERROR_NOT_FOUND,
                stream->kind == STREAM_DRONE ? "unknown_drone" : "unknown_sensor",
                "task %" PRId64 " does not use %s %" PRId64, stream->task_id,
                stream_kind_name(stream->kind), stream->source_id);
}

static bool add_device_lists(struct db *db, json_t *task, struct error *err)
{
    const struct db_value *id = DB_VALUES(db_integer(json_integer_at(task, "taskId")));

    return json_attach(task, "sensors",
                       db_select_json(db,
                                      "SELECT id AS sensorId, name FROM task_sensor"
                                      " JOIN sensor ON id = sensor_id WHERE task_id = ?",
                                      id, err)) &&
           json_attach(task, "cameras",
                       db_select_json(db,
                                      "SELECT id AS cameraId, name, stream_url AS streamUrl"
                                      " FROM task_camera JOIN camera ON id = camera_id"
                                      " WHERE task_id = ?",
                                      id, err));
}

json_t *tasks_get(struct db *db, int64_t id, struct error *err)
{
    json_t *task = db_select_by_id(db, SELECT_TASK " WHERE task.id = ?", "task", id, err);

    return json_keep_if(task && add_device_lists(db, task, err), task);
}

json_t *tasks_list(struct db *db, const struct list_filter *filter, struct error *err)
{
    const char *sql = filter->mission_id ? SELECT_TASK " WHERE mission_id = ?2 AND" MATCHING
                                         : SELECT_TASK " WHERE" MATCHING;

    if (!db_begin_reading(db, err)) {
        return NULL;
    }
    json_t *tasks =
        db_select_json(db, sql,
                       DB_VALUES(db_integer(filter->after_id), db_integer(filter->mission_id),
                                 db_optional(filter->drone_id), db_optional(filter->sensor_id),
                                 db_integer(filter->limit)),
                       err);
    bool ok = tasks;
    for (size_t i = 0; ok && i < json_array_size(tasks); i++) {
        ok = add_device_lists(db, json_array_get(tasks, i), err);
    }
    return json_keep_if(db_end(db, ok, err), tasks);
}
