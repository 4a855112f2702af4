#include "sql/registry/equipment.h"

#include "sql/db/query.h"

/* Vehicle 3's second sensor is 103 and its third is 203, unless those ids are taken. */
enum { SENSOR_ID_STEP = 100 };

bool equipment_load(struct db *db, uint32_t vehicle_id, struct equipment *equipment, bool *is_known,
                    struct error *err)
{
    struct db_rows rows = db_query(db, "SELECT equipment FROM vehicle WHERE drone_id = ?",
                                   DB_VALUES(db_integer(vehicle_id)));

    *is_known = db_next(&rows) && equipment_report_read(db_text_at(&rows, 0), equipment);
    if (!*is_known) {
        *equipment = (struct equipment){ 0 };
    }
    return db_finish(&rows, err);
}

static bool fit_sensor(struct db *db, uint32_t vehicle_id, const char *name, size_t index,
                       struct error *err)
{
    const struct db_value *key = DB_VALUES(db_integer(vehicle_id), db_text(name));
    int64_t id = vehicle_id + SENSOR_ID_STEP * (int64_t)index;

    if (!db_execute(db,
                    "UPDATE vehicle_sensor SET is_fitted = TRUE WHERE (drone_id, name) = (?, ?)",
                    key, err)) {
        return false;
    }
    return db_changes(db) > 0 ||
           (db_insert_with_id(db,
                              "INSERT INTO sensor (id, name) VALUES ("
                              " (SELECT ?1 WHERE ?1 NOT IN (SELECT id FROM sensor)),"
                              " 'Sensor ' || ?3 || ' of vehicle ' || ?2) RETURNING id",
                              DB_VALUES(db_integer(id), key[0], key[1]), "sensor", &id, err) &&
            db_execute(db, "INSERT INTO vehicle_sensor VALUES (?, ?, ?, TRUE)",
                       DB_VALUES(key[0], key[1], db_integer(id)), err));
}

static bool register_camera(struct db *db, uint32_t vehicle_id, struct error *err)
{
    const struct db_value drone = db_integer(vehicle_id);
    int64_t id = 0;

    if (!db_select_integer(db, "SELECT camera_id FROM vehicle WHERE drone_id = ?", DB_VALUES(drone),
                           &id, err)) {
        return false;
    }
    return id || (db_insert_with_id(db,
                                    "INSERT INTO camera (id, name) VALUES ("
                                    " (SELECT ?1 WHERE ?1 NOT IN (SELECT id FROM camera)),"
                                    " 'Camera of vehicle ' || ?2) RETURNING id",
                                    DB_VALUES(drone, drone), "camera", &id, err) &&
                  db_execute(db, "UPDATE vehicle SET camera_id = ? WHERE drone_id = ?",
                             DB_VALUES(db_integer(id), drone), err));
}

bool equipment_save(struct db *db, uint32_t vehicle_id, const struct equipment *equipment,
                    struct error *err)
{
    const struct equipment_report report = equipment_report_write(equipment);
    const struct db_value drone = db_integer(vehicle_id);
    bool ok = db_execute(db, "UPDATE vehicle SET equipment = ? WHERE drone_id = ?",
                         DB_VALUES(db_text(report.text), drone), err) &&
              db_execute(db, "UPDATE vehicle_sensor SET is_fitted = FALSE WHERE drone_id = ?",
                         DB_VALUES(drone), err);

    for (size_t i = 1; ok && i < equipment->sensor_count; i++) {
        ok = fit_sensor(db, vehicle_id, equipment->sensors[i], i, err);
    }
    return ok && (!equipment->camera.has_camera || register_camera(db, vehicle_id, err));
}

bool equipment_add_to_task(struct db *db, uint32_t vehicle_id, int64_t task_id, struct error *err)
{
    const struct db_value *ids = DB_VALUES(db_integer(task_id), db_integer(vehicle_id));
    struct equipment equipment;
    bool is_known;

    return equipment_load(db, vehicle_id, &equipment, &is_known, err) &&
           db_execute(db,
                      "INSERT OR IGNORE INTO task_sensor SELECT ?, sensor_id FROM vehicle_sensor"
                      " WHERE drone_id = ? AND is_fitted",
                      ids, err) &&
           (!equipment.camera.has_camera ||
            db_execute(db,
                       "INSERT OR IGNORE INTO task_camera SELECT ?, camera_id FROM vehicle"
                       " WHERE drone_id = ? AND camera_id NOTNULL",
                       ids, err));
}

bool equipment_find_sensor(struct db *db, uint32_t vehicle_id, int64_t mission_id,
                           const char *magnitude, int64_t *sensor_id, struct error *err)
{
    struct equipment equipment;
    bool is_known;

    if (!equipment_load(db, vehicle_id, &equipment, &is_known, err)) {
        return false;
    }
    const struct equipment_magnitude *found = equipment_find(&equipment, magnitude);
    const char *name = found && found->sensor > 0 ? equipment.sensors[found->sensor] : NULL;
    return db_select_integer(
        db,
        "SELECT coalesce((SELECT sensor_id FROM task CROSS JOIN task_sensor ON task_id = task.id"
        "                 CROSS JOIN vehicle_sensor USING (drone_id, sensor_id)"
        "                 WHERE mission_id = ?3 AND +task.drone_id = ?1 AND name = ?2), sensor_id)"
        " FROM vehicle WHERE drone_id = ?1",
        DB_VALUES(db_integer(vehicle_id), db_text(name), db_integer(mission_id)), sensor_id, err);
}
