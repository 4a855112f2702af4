#include "sql/missions/import.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "sql/db/query.h"
#include "sql/missions/deletion.h"
#include "sql/missions/import_lists.h"
#include "sql/missions/missions.h"
#include "sql/missions/reserved.h"
#include "sql/registry/devices.h"
#include "sql/registry/fixed_sensors.h"
#include "sql/registry/tasks.h"

/* In the statements below, ?1 is the mission's id in this database, and ?2 is the report. */

/* A mission that was still queued or running is stored as aborted, so that it is not flown here. */
#define STATE_AT_REST "iif(?2 ->> 'state' IN ('queued', 'running'), 'aborted', ?2 ->> 'state')"

static const char RESTORE_SCRIPTS[] =
    "INSERT INTO mission_script (mission_id, time, policy, files, conditions, imported)"
    " SELECT ?1, value ->> 'time', value ->> 'policy', value -> 'files', value -> 'conditions',"
    " TRUE FROM json_each(?2, '$.scripts')"
    " WHERE value ->> 'time' NOT IN (SELECT time FROM mission_script WHERE mission_id = ?1)";

/* A later export of the same mission may be imported after an earlier export. */
static const char *const RESTORE_PROGRESS[] = {
    "UPDATE mission SET state = " STATE_AT_REST ", started_at = ?2 ->> 'startedAt',"
    " finished_at = ?2 ->> 'finishedAt', stood_in = coalesce(?2 ->> 'policyFailed', FALSE)"
    " WHERE " IS_CUT_SHORT " AND ?2 ->> 'finishedAt' NOTNULL",

    "UPDATE mission SET measured_at = ?2 ->> 'measuredAt'"
    " WHERE id = ?1 AND ?2 ->> 'measuredAt' > coalesce(measured_at, 0)",
};

/* A mission is first stored without its end, which comes last. If this import is interrupted and an
 * earlier export is imported instead, the mission is then not taken for complete. */
static const char RESTORE_MISSION[] =
    "INSERT INTO mission (id, uid, name, state, policy, requested_at, started_at, measured_at,"
    " finished_at, priority, deadline, dwell_s, height, every_s, linger_s, vehicles, stood_in,"
    " by_hand, hidden, protocol, params, space_radius, space_low, space_high, watch,"
    " height_above_ground)"
    " VALUES ((SELECT ?1 WHERE ?1 NOT IN (SELECT id FROM mission)), ?2 ->> 'uid',"
    " ?2 ->> 'name', "
    " iif(?2 ->> 'finishedAt' NOTNULL, 'aborted', " STATE_AT_REST "),"
    " ?2 ->> 'policy', ?2 ->> 'requestedAt', ?2 ->> 'startedAt', NULL,"
    " NULL, ?2 ->> 'priority', ?2 ->> 'deadline', ?2 ->> 'dwell', ?2 ->> 'height',"
    " iif(?2 ->> 'watch' ISNULL, ?2 ->> 'every', 0), ?2 ->> 'linger', ?2 -> 'vehicles',"
    " coalesce(?2 ->> 'policyFailed', FALSE), coalesce(?2 ->> 'byHand', FALSE), 'importing',"
    " coalesce(?2 ->> 'protocol', iif(?2 ->> 'policy' NOTNULL, 'measure', NULL)),"
    " nullif(?2 -> 'params', 'null'), coalesce(?2 ->> '$.space.radius', 0),"
    " coalesce(?2 ->> '$.space.low', 0), coalesce(?2 ->> '$.space.high', 0), ?2 ->> 'watch',"
    " ?2 ->> 'heightAboveGround')"
    " RETURNING id";

static const char FIND_MISSION[] = "SELECT id FROM mission WHERE uid = ?2 ->> 'uid'";

/* A device of the same id is taken to be the same device, and keeps its name. */
static bool restore_device(struct db *db, enum device_kind kind, json_t *described, int64_t *id,
                           struct error *err)
{
    struct device device = device_with_id(kind, 0);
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

static bool restore_sensor_places(struct db *db, int64_t task_id, bool is_new_task,
                                  const json_t *sensors, struct error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < json_array_size(sensors); i++) {
        struct device sensor = device_with_id(DEVICE_SENSOR, 0);
        ok = device_from_json(json_array_get(sensors, i), &sensor, err) &&
             fixed_sensors_keep_imported(db, task_id, is_new_task, &sensor, err);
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
        ok = tasks_add(db, &task, err) &&
             reserved_add_imported_task(db, &task, json_integer_at(described, "taskId"), err);
    }
    json_attach(described, "storedId", json_integer(task.id));
    return ok &&
           restore_sensor_places(db, task.id, !found, json_object_get(described, "sensors"), err);
}

static bool restore_progress(struct db *db, int64_t mission_id, const char *report,
                             struct error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < COUNT_OF(RESTORE_PROGRESS); i++) {
        ok = db_execute(db, RESTORE_PROGRESS[i], DB_VALUES(db_integer(mission_id), db_text(report)),
                        err);
    }
    return ok;
}

/* Tries the import's last step and undoes it, so that a wrong field is found before anything has
 * been committed. */
static bool check_progress(struct db *db, int64_t mission_id, const char *report, struct error *err)
{
    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = restore_progress(db, mission_id, report, err);
    db_end(db, false, err);
    return ok;
}

static bool check_drones(struct db *db, const json_t *drones, struct error *err)
{
    for (size_t i = 0; i < json_array_size(drones); i++) {
        int64_t id = json_integer_at(json_array_get(drones, i), "drone_id");
        if (!devices_check(db, DEVICE_DRONE, id, err)) {
            return err->kind == ERROR_NOT_FOUND &&
                   FAIL(err, ERROR_INVALID, "bad_export",
                        "it has measurements by drone %" PRId64 ", which its mission does not list",
                        id);
        }
    }
    return true;
}

/* A log without true times is stored at the time that the user gives. With another time, its
 * samples would all be stored again. */
static bool check_same_start(struct db *db, const json_t *report, int64_t mission_id,
                             struct error *err)
{
    int64_t stored_ms = 0;

    return json_integer_at(report, "missionId") ||
           (db_select_integer(db, "SELECT requested_at FROM mission WHERE id = ?",
                              DB_VALUES(db_integer(mission_id)), &stored_ms, err) &&
            (stored_ms == json_integer_at(report, "requestedAt") ||
             FAIL(err, ERROR_CONFLICT, "imported_before",
                  "it is mission %" PRId64 " already, with another start; delete that first",
                  mission_id)));
}

/* Stores all but the long lists, and makes every check that needs fleet.db. `drones` are the drones
 * that have taken measurements. */
static bool restore_outline(struct db *db, json_t *report, const json_t *drones, struct error *err)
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

    ok = ok && (is_new || check_same_start(db, report, mission_id, err)) &&
         (!is_new ||
          db_insert_with_id(db, RESTORE_MISSION, original, "mission", &mission_id, err)) &&
         (!is_new || mission_id == original->integer || reserved_add_mission(db, mission_id, err));
    for (size_t i = 0; ok && i < json_array_size(tasks); i++) {
        ok = restore_task(db, tasks, i, mission_id, is_new || json_integer_at(report, "missionId"),
                          err);
    }
    ok = ok &&
         db_execute(db, RESTORE_SCRIPTS, DB_VALUES(db_integer(mission_id), original[1]), err) &&
         missions_restore_flown_scripts(db, mission_id, json_object_get(report, "vehicleScripts"),
                                        err) &&
         check_drones(db, drones, err) && check_progress(db, mission_id, text, err);
    if (!ok && strcmp(err->code, "constraint") == 0) {
        const struct error cause = *err;
        error_set(err, ERROR_INVALID, "bad_export",
                  "a field of its mission is missing or wrong (%s)", cause.message);
    }
    free(text);
    json_attach(report, "storedId", json_integer(mission_id));
    return db_end(db, ok, err);
}

static struct import_target target_of(struct db *db, const json_t *report)
{
    return (struct import_target){ db, json_integer_at(report, "storedId"),
                                   json_text_at(report, "uid") };
}

bool import_store(struct db *db, json_t *report, struct staging *lists, struct error *err)
{
    json_t *drones = db_select_json(
        staging_db(lists), "SELECT drone_id FROM measurement UNION SELECT drone_id FROM shot", NULL,
        err);
    bool is_sweep_due = false;
    /* An unfinished deletion may still hold the id that the mission wants. */
    bool ok = drones && deletion_is_unfinished(db, 0, &is_sweep_due, err) &&
              (!is_sweep_due || deletion_sweep(db, 0, err)) &&
              restore_outline(db, report, drones, err);
    const struct import_target target = target_of(db, report);

    json_decref(drones);
    return ok && import_lists_copy(&target, lists, err);
}

bool import_finish(struct db *db, const json_t *report, struct staging *lists, struct error *err)
{
    const struct import_target target = target_of(db, report);

    if (!db_begin(db, err)) {
        return false;
    }
    char *text = json_to_text(report);
    bool ok = import_lists_finish(&target, lists, err) &&
              restore_progress(db, target.mission_id, text, err) &&
              db_execute(db, "UPDATE mission SET hidden = NULL WHERE id = ? AND hidden NOTNULL",
                         DB_VALUES(db_integer(target.mission_id)), err);
    free(text);
    return db_end(db, ok, err);
}
