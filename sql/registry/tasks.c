#include "sql/registry/tasks.h"

#include <inttypes.h>

#include "sql/db/query.h"
#include "sql/registry/devices.h"

#define SELECT_TASK                                                                                \
    "SELECT task.id AS taskId, mission_id AS missionId, drone_id AS 'drone.droneId',"              \
    " drone.name AS 'drone.name' FROM task LEFT JOIN drone ON drone.id = drone_id"

/* An imported task keeps the place that its sensor had on the other server. */
#define SELECT_SENSORS                                                                             \
    "SELECT id AS sensorId, name,"                                                                 \
    " iif(imported.task_id ISNULL, sensor.latitude, imported.latitude) AS latitude,"               \
    " iif(imported.task_id ISNULL, sensor.longitude, imported.longitude) AS longitude,"            \
    " iif(imported.task_id ISNULL, sensor.height, imported.height) AS height,"                     \
    " CAST(iif(imported.task_id ISNULL, sensor.former_places, imported.former_places) AS BLOB)"    \
    "  AS formerPlaces"                                                                            \
    " FROM task_sensor JOIN sensor ON id = sensor_id"                                              \
    " LEFT JOIN imported_sensor_place AS imported USING (task_id, sensor_id) WHERE task_id = ?"

/* Parameters: 1 the id to start after, 2 mission, 3 drone, 4 sensor, 5 limit, 6 no drone. */
#define OF_DRONE " AND (?3 IS NULL OR drone_id = ?3) AND (NOT ?6 OR drone_id ISNULL)"
#define OF_SENSOR                                                                                  \
    " AND (?4 IS NULL OR EXISTS (SELECT 1 FROM task_sensor"                                        \
    "   WHERE task_id = task.id AND sensor_id = ?4))"
#define PAGE_BY(id) " AND mission_id NOT IN hidden_mission AND " id " > ?1 ORDER BY " id " LIMIT ?5"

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

bool tasks_attach_devices(struct db *db, const struct task *task, struct error *err)
{
    return attach_devices(db, task->id, DEVICE_SENSOR, &task->sensors, err) &&
           attach_devices(db, task->id, DEVICE_CAMERA, &task->cameras, err);
}

static bool check_mission_and_drone(struct db *db, const struct task *task, struct error *err)
{
    return json_discard(db_select_by_id(
               db, "SELECT id FROM mission WHERE id = ? AND hidden IS NOT 'deleted'", "mission",
               task->mission_id, err)) &&
           (!task->drone_id || devices_check(db, DEVICE_DRONE, task->drone_id, err));
}

#define VALUES_OF(task)                                                                            \
    DB_VALUES(db_optional((task)->id), db_integer((task)->mission_id),                             \
              db_optional((task)->drone_id))

bool tasks_add(struct db *db, struct task *task, struct error *err)
{
    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = check_mission_and_drone(db, task, err) &&
              db_insert_with_id(db,
                                "INSERT INTO task (id, mission_id, drone_id) VALUES (?, ?, ?)"
                                " ON CONFLICT DO NOTHING RETURNING id",
                                VALUES_OF(task), "task", &task->id, err) &&
              tasks_attach_devices(db, task, err);
    return db_end(db, ok, err);
}

bool tasks_change(struct db *db, const struct task *task, struct error *err)
{
    const struct db_value *id = DB_VALUES(db_integer(task->id));

    return check_mission_and_drone(db, task, err) &&
           db_execute(db, "UPDATE task SET mission_id = ?2, drone_id = ?3 WHERE id = ?1",
                      VALUES_OF(task), err) &&
           db_execute(db, "DELETE FROM task_sensor WHERE task_id = ?", id, err) &&
           db_execute(db, "DELETE FROM task_camera WHERE task_id = ?", id, err) &&
           tasks_attach_devices(db, task, err);
}

bool tasks_delete(struct db *db, int64_t id, struct error *err)
{
    return db_execute(db, "DELETE FROM task WHERE id = ?", DB_VALUES(db_integer(id)), err);
}

static void copy_ids(const json_t *devices, const char *key, struct id_list *list)
{
    for (list->count = 0; list->count < json_array_size(devices) && list->count < TASK_MAX_DEVICES;
         list->count++) {
        list->ids[list->count] = json_integer_at(json_array_get(devices, list->count), key);
    }
}

bool tasks_load(struct db *db, int64_t id, struct task *task, struct error *err)
{
    json_t *stored = tasks_get(db, id, err);

    task->id = id;
    task->mission_id = json_integer_at(stored, "missionId");
    task->drone_id = json_integer_at(json_object_get(stored, "drone"), "droneId");
    copy_ids(json_object_get(stored, "sensors"), "sensorId", &task->sensors);
    copy_ids(json_object_get(stored, "cameras"), "cameraId", &task->cameras);
    return json_discard(stored);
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
                "task %" PRId64 " does not use %s %" PRId64 "; PATCH /task/:id changes a task",
                stream->task_id, stream_kind_name(stream->kind), stream->source_id);
}

static bool add_device_lists(struct db *db, json_t *task, struct error *err)
{
    const struct db_value *id = DB_VALUES(db_integer(json_integer_at(task, "taskId")));

    if (!json_object_get(task, "drone")) {
        json_attach(task, "drone", json_null());
    }
    return json_attach(task, "sensors", db_select_json(db, SELECT_SENSORS, id, err)) &&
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

/* Each query follows the index of the narrowest filter, in the order of the page. */
static const char *choose_list_query(const struct list_filter *filter)
{
    if (filter->mission_id) {
        return SELECT_TASK " WHERE mission_id = ?2" OF_DRONE OF_SENSOR PAGE_BY("task.id");
    }
    if (filter->sensor_id) {
        return SELECT_TASK " JOIN task_sensor ON task_id = task.id"
                           " WHERE sensor_id = ?4" OF_DRONE PAGE_BY("task_id");
    }
    if (filter->drone_id || filter->has_no_drone) {
        return SELECT_TASK " WHERE drone_id IS ?3" OF_DRONE PAGE_BY("task.id");
    }
    return SELECT_TASK " WHERE NOT ?6" PAGE_BY("task.id");
}

json_t *tasks_list(struct db *db, const struct list_filter *filter, struct error *err)
{
    const char *sql = choose_list_query(filter);

    if (!db_begin_reading(db, err)) {
        return NULL;
    }
    json_t *tasks =
        db_select_json(db, sql,
                       DB_VALUES(db_integer(filter->after_id), db_integer(filter->mission_id),
                                 db_optional(filter->drone_id), db_optional(filter->sensor_id),
                                 db_integer(filter->limit), db_integer(filter->has_no_drone)),
                       err);
    bool ok = tasks;
    for (size_t i = 0; ok && i < json_array_size(tasks); i++) {
        ok = add_device_lists(db, json_array_get(tasks, i), err);
    }
    return json_keep_if(db_end(db, ok, err), tasks);
}
