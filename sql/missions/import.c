#include "sql/missions/import.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "sql/db/query.h"
#include "sql/registry/devices.h"
#include "sql/registry/tasks.h"

/* In the statements below, ?1 is the mission's id in this database, and ?2 is the report. */
#define EACH(list) " FROM json_each(?2, '$." list "')"

/* Matches a mission that was imported before it had ended. A mission that was really aborted has a
 * finishing time. */
#define IS_CUT_SHORT "id = ?1 AND state = 'aborted' AND finished_at ISNULL"

/* Each statement adds only what is missing, because a later export of the same mission may be
 * imported after an earlier export. */
static const char *const RESTORE_DETAILS[] = {
    "INSERT INTO mission_point (mission_id, point_id, ordinal, name, latitude, longitude, height,"
    " failure_code, failure)"
    " SELECT ?1, value ->> 'pointId', key, value ->> 'name', value ->> 'latitude',"
    " value ->> 'longitude', value ->> 'height', value ->> 'code',"
    " value ->> 'reason'" EACH(
        "points") " WHERE TRUE ON CONFLICT DO UPDATE SET failure_code = excluded.failure_code,"
                  "   failure = excluded.failure"
                  " WHERE excluded.failure NOTNULL AND EXISTS (SELECT 1 FROM mission "
                  "WHERE " IS_CUT_SHORT ")",

    "INSERT INTO measurement (mission_id, point_id, drone_id, time, magnitude, value, unit,"
    " latitude, longitude, altitude, height, samples, spread, tilt)"
    " SELECT ?1, value ->> 'pointId', value ->> 'droneId', value ->> 'time', value ->> 'magnitude',"
    " value ->> 'value', value ->> 'unit', value ->> '$.position.latitude',"
    " value ->> '$.position.longitude', value ->> '$.position.altitude',"
    " value ->> '$.position.height', value ->> 'sampleCount', value ->> 'spread',"
    " value ->> 'tilt'" EACH("measurements") " WHERE TRUE ON CONFLICT DO NOTHING",

    "INSERT INTO mission_event (mission_id, time, drone_id, point_id, code, message)"
    " SELECT ?1, value ->> 'time', value ->> 'droneId', value ->> 'pointId',"
    " value ->> 'code', value ->> 'message'" EACH(
        "events") " WHERE (value ->> 'time') || (value ->> 'message') NOT IN ("
                  "   SELECT time || message FROM mission_event WHERE mission_id = ?1)",

    "INSERT INTO mission_script (mission_id, time, policy, files, conditions, imported)"
    " SELECT ?1, value ->> 'time', value ->> 'policy', value -> 'files', value -> 'conditions',"
    " TRUE" EACH("scripts") " WHERE value ->> 'time' NOT IN (SELECT time FROM mission_script WHERE "
                            "mission_id = ?1)",

    "UPDATE mission SET state = ?2 ->> 'state', started_at = ?2 ->> 'startedAt',"
    " finished_at = ?2 ->> 'finishedAt', stood_in = coalesce(?2 ->> 'policyFailed', FALSE)"
    " WHERE " IS_CUT_SHORT " AND ?2 ->> 'finishedAt' NOTNULL",

    "UPDATE mission SET measured_at = ?2 ->> 'measuredAt'"
    " WHERE id = ?1 AND ?2 ->> 'measuredAt' > coalesce(measured_at, 0)",
};

/* A mission that was still queued or running is stored as aborted, so that it is not flown here. */
static const char RESTORE_MISSION[] =
    "INSERT INTO mission (id, uid, name, state, policy, requested_at, started_at, measured_at,"
    " finished_at, priority, deadline, dwell_s, height, every_s, linger_s, vehicles, stood_in,"
    " by_hand)"
    " VALUES ((SELECT ?1 WHERE ?1 NOT IN (SELECT id FROM mission)), ?2 ->> 'uid',"
    " ?2 ->> 'name', iif(?2 ->> 'state' IN ('queued', 'running'), 'aborted', ?2 ->> 'state'),"
    " ?2 ->> 'policy', ?2 ->> 'requestedAt', ?2 ->> 'startedAt', ?2 ->> 'measuredAt',"
    " ?2 ->> 'finishedAt', ?2 ->> 'priority', ?2 ->> 'deadline', ?2 ->> 'dwell', ?2 ->> 'height',"
    " ?2 ->> 'every', ?2 ->> 'linger', ?2 -> 'vehicles',"
    " coalesce(?2 ->> 'policyFailed', FALSE), coalesce(?2 ->> 'byHand', FALSE))"
    " RETURNING id";

static const char FIND_MISSION[] = "SELECT id FROM mission WHERE uid = ?2 ->> 'uid'";

/* A device of the same id is taken to be the same device, and keeps its name. */
static bool restore_device(struct db *db, enum device_kind kind, json_t *described, int64_t *id,
                           struct error *err)
{
    struct device device = { .kind = kind };
    bool ok = device_from_json(described, &device, err) &&
              (device.id || FAIL(err, ERROR_INVALID, "missing_field", "a %s has no id",
                                 device_kind_name(kind))) &&
              devices_ensure(db, &device, err);

    *id = device.id;
    return ok;
}

static bool restore_devices(struct db *db, enum device_kind kind, const json_t *list,
                            struct id_list *ids, struct error *err)
{
    bool ok = json_array_size(list) <= TASK_MAX_DEVICES ||
              FAIL(err, ERROR_TOO_LARGE, "too_many_ids", "a task has more than %d %ss",
                   TASK_MAX_DEVICES, device_kind_name(kind));

    for (ids->count = 0; ok && ids->count < json_array_size(list); ids->count++) {
        ok = restore_device(db, kind, json_array_get(list, ids->count), &ids->ids[ids->count], err);
    }
    return ok;
}

/* Finds the task with the same id, if that is this drone's task in the mission. Otherwise it finds
 * the drone's task number `repeat` in the mission. */
static bool find_task(struct db *db, const struct task *task, int64_t repeat, int64_t *found,
                      struct error *err)
{
    return db_select_integer(
        db,
        "WITH alike AS (SELECT id FROM task WHERE mission_id = ?2 AND +drone_id IS ?3)"
        " SELECT coalesce((SELECT id FROM alike WHERE id = ?1),"
        "                 (SELECT id FROM alike ORDER BY id LIMIT 1 OFFSET ?4))",
        DB_VALUES(db_integer(task->id), db_integer(task->mission_id), db_optional(task->drone_id),
                  db_integer(repeat)),
        found, err);
}

static int64_t drone_of(const json_t *task)
{
    return json_integer_at(json_object_get(task, "drone"), "droneId");
}

static bool restore_task(struct db *db, const json_t *tasks, size_t index, int64_t mission_id,
                         bool may_add, struct error *err)
{
    json_t *described = json_array_get(tasks, index);
    json_t *drone = json_object_get(described, "drone");
    struct task task = { .id = json_integer_at(described, "taskId"), .mission_id = mission_id };
    int64_t repeat = 0;
    int64_t found = 0;

    for (size_t i = 0; i < index; i++) {
        repeat += drone_of(json_array_get(tasks, i)) == drone_of(described);
    }
    bool ok =
        (!json_is_object(drone) || restore_device(db, DEVICE_DRONE, drone, &task.drone_id, err)) &&
        restore_devices(db, DEVICE_SENSOR, json_object_get(described, "sensors"), &task.sensors,
                        err) &&
        restore_devices(db, DEVICE_CAMERA, json_object_get(described, "cameras"), &task.cameras,
                        err) &&
        find_task(db, &task, repeat, &found, err);

    if (ok && found) {
        task.id = found;
        ok = tasks_attach_devices(db, &task, err);
    } else if (ok && !may_add) {
        ok = FAIL(err, ERROR_CONFLICT, "imported_before",
                  "it is mission %" PRId64 " already, as another drone's flight; delete that first",
                  mission_id);
    } else if (ok) {
        task.id = task.id < 0 || json_discard(tasks_get(db, task.id, err)) ? 0 : task.id;
        ok = tasks_add(db, &task, err);
    }
    json_attach(described, "storedId", json_integer(task.id));
    return ok;
}

bool missions_import(struct db *db, json_t *report, struct error *err)
{
    const json_t *tasks = json_object_get(report, "tasks");
    int64_t mission_id = 0;

    if (!db_begin(db, err)) {
        return false;
    }
    char *text = json_to_text(report);
    const struct db_value *original =
        DB_VALUES(db_optional(json_integer_at(report, "missionId")), db_text(text));
    bool ok = db_select_integer(db, FIND_MISSION, original, &mission_id, err);
    bool is_new = !mission_id;

    ok = ok &&
         (!is_new || db_insert_with_id(db, RESTORE_MISSION, original, "mission", &mission_id, err));
    for (size_t i = 0; ok && i < json_array_size(tasks); i++) {
        ok = restore_task(db, tasks, i, mission_id, is_new || json_integer_at(report, "missionId"),
                          err);
    }
    for (size_t i = 0; ok && i < COUNT_OF(RESTORE_DETAILS); i++) {
        ok =
            db_execute(db, RESTORE_DETAILS[i], DB_VALUES(db_integer(mission_id), original[1]), err);
    }
    if (!ok && strcmp(err->code, "constraint") == 0) {
        const struct error cause = *err;
        error_set(err, ERROR_INVALID, "bad_export",
                  "a field of its mission is missing or wrong (%s)", cause.message);
    }
    free(text);
    json_attach(report, "storedId", json_integer(mission_id));
    return db_end(db, ok, err);
}
