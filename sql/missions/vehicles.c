#include "sql/missions/vehicles.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/text.h"
#include "sql/db/query.h"
#include "sql/missions/reserved.h"
#include "sql/registry/equipment.h"
#include "sql/registry/tasks.h"

static struct geo_point place_at(const struct db_rows *rows, int column)
{
    return (struct geo_point){ db_real_at(rows, column), db_real_at(rows, column + 1) };
}

static struct route_hull outline_at(const struct db_rows *rows, int column)
{
    json_t *list = json_loads(db_text_at(rows, column), 0, NULL);
    struct route_hull outline = { .is_drawn = list };

    for (size_t side = 0; side < ROUTE_HULL_SIDES; side++) {
        outline.reach_m[side] = json_number_value(json_array_get(list, side));
    }
    json_decref(list);
    return outline;
}

/* Returns JSON text for the caller to free, or NULL if the outline is not drawn. */
static char *describe_outline(const struct route_hull *outline)
{
    struct buffer list = { 0 };

    for (size_t side = 0; outline->is_drawn && side < ROUTE_HULL_SIDES; side++) {
        buffer_append_format(&list, "%s%.0f%s", side ? "" : "[", outline->reach_m[side],
                             side + 1 < ROUTE_HULL_SIDES ? "," : "]");
    }
    return list.data;
}

enum { NUMBERS_BEFORE_PATH = 3 };

static double number_in(const json_t *list, size_t index)
{
    return json_number_value(json_array_get(list, index));
}

static struct work_space space_at(const struct db_rows *rows, int column)
{
    json_t *list = json_loads(db_text_at(rows, column), 0, NULL);
    struct work_space space = { number_in(list, 0), number_in(list, 1),
                                .high_m = number_in(list, 2) };

    for (size_t at = NUMBERS_BEFORE_PATH;
         at < json_array_size(list) && space.path_length < WORK_MAX_PATH; at += 2) {
        space.path[space.path_length++] =
            (struct geo_point){ number_in(list, at), number_in(list, at + 1) };
    }
    json_decref(list);
    return space;
}

/* Returns JSON text for the caller to free, or NULL if the space is only a point. */
static char *describe_space(const struct work_space *space)
{
    struct buffer list = { 0 };

    if (work_space_is_point(space)) {
        return NULL;
    }
    buffer_append_format(&list, "[%.2f,%.2f,%.2f", space->radius_m, space->low_m, space->high_m);
    for (size_t i = 0; i < space->path_length; i++) {
        buffer_append_format(&list, ",%.9f,%.9f", space->path[i].latitude_deg,
                             space->path[i].longitude_deg);
    }
    buffer_append_text(&list, "]");
    return list.data;
}

static bool load_landing_site(struct db *db, struct vehicle_record *record, struct error *err)
{
    struct db_rows rows =
        db_query(db,
                 "SELECT latitude, longitude, former_pad_latitude, former_pad_longitude, rise,"
                 " pad_height FROM landing_site WHERE drone_id = ?",
                 DB_VALUES(db_integer(record->id)));

    record->landing_site = db_next(&rows)
                               ? (struct landing_site){ place_at(&rows, 0), place_at(&rows, 2),
                                                        db_real_at(&rows, 4), db_real_at(&rows, 5) }
                               : LANDING_SITE_NONE;
    return db_finish(&rows, err);
}

bool vehicles_load(struct db *db, uint32_t id, struct vehicle_record *record, struct error *err)
{
    const struct geo_point nowhere = GEO_NOWHERE;
    struct db_rows rows =
        db_query(db,
                 "SELECT sensor_id, pad_latitude, pad_longitude, mission_id, task_id, order_id,"
                 " duty, point_id, service, boot_id, pack_lowest, from_latitude, from_longitude,"
                 " to_latitude, to_longitude, via_pad, spot_latitude, spot_longitude,"
                 " pack_used, pack_flown_s, dips, is_above, pad_height, detours, history_until,"
                 " task_id IS NOT (SELECT task_id FROM vehicle_stint WHERE drone_id = ?1"
                 "                 ORDER BY since DESC LIMIT 1) AND task_id NOTNULL,"
                 " centre_latitude, centre_longitude, is_landing_due, space"
                 " FROM vehicle LEFT JOIN task ON task.id = task_id WHERE vehicle.drone_id = ?1",
                 DB_VALUES(db_integer(id)));

    *record = (struct vehicle_record){ .id = id,
                                       .pad = nowhere,
                                       .pad_centre = nowhere,
                                       .battery.lowest_pct = NAN,
                                       .clearance = { nowhere, nowhere, .spot = nowhere } };
    if (db_next(&rows)) {
        record->sensor_id = db_integer_at(&rows, 0);
        record->pad = place_at(&rows, 1);
        record->pad_centre = place_at(&rows, 26);
        record->is_landing_due = db_integer_at(&rows, 28);
        record->pad_height_m = db_real_at(&rows, 22);
        record->history_ms = db_integer_at(&rows, 24);
        record->mission_id = db_integer_at(&rows, 3);
        record->task_id = db_integer_at(&rows, 4);
        /* The ground may have stopped between storing a task and storing its stint. */
        record->lacks_stint = db_integer_at(&rows, 25);
        record->order_id = (uint32_t)db_integer_at(&rows, 5);
        text_copy(record->duty, sizeof record->duty, db_text_at(&rows, 6));
        record->point_id = db_integer_at(&rows, 7);
        text_copy(record->service, sizeof record->service, db_text_at(&rows, 8));
        record->boot_id = (uint32_t)db_integer_at(&rows, 9);
        record->battery = (struct battery_usage){ db_real_at(&rows, 10), db_real_at(&rows, 18),
                                                  db_real_at(&rows, 19) };
        record->clearance = (struct clearance){ place_at(&rows, 11),      place_at(&rows, 13),
                                                db_integer_at(&rows, 15), place_at(&rows, 16),
                                                db_integer_at(&rows, 20), db_integer_at(&rows, 21),
                                                outline_at(&rows, 23),    space_at(&rows, 29) };
    }
    return db_finish(&rows, err) && load_landing_site(db, record, err) &&
           equipment_load(db, id, &record->equipment, &record->has_equipment, err);
}

bool vehicles_enrol(struct db *db, uint32_t id, int64_t *sensor_id, struct error *err)
{
    const struct db_value *drone = DB_VALUES(db_integer(id));

    if (!db_begin(db, err)) {
        return false;
    }
    /* The sensor gets the vehicle's id too, unless another sensor has that id. */
    bool ok = db_execute(db, "INSERT OR IGNORE INTO drone (id, name) VALUES (?1, 'Vehicle ' || ?1)",
                         drone, err) &&
              db_insert_with_id(db,
                                "INSERT INTO sensor (id, name) VALUES ("
                                " (SELECT ?1 WHERE ?1 NOT IN (SELECT id FROM sensor)),"
                                " 'Sensor of vehicle ' || ?2) RETURNING id",
                                DB_VALUES(drone[0], drone[0]), "sensor", sensor_id, err) &&
              db_execute(db, "INSERT INTO vehicle (drone_id, sensor_id) VALUES (?, ?)",
                         DB_VALUES(drone[0], db_integer(*sensor_id)), err);
    return db_end(db, ok, err);
}

#define PLACE(place) db_real((place).latitude_deg), db_real((place).longitude_deg)

static bool save_landing_site(struct db *db, const struct vehicle_record *record, struct error *err)
{
    const struct landing_site *site = &record->landing_site;

    if (!geo_is_fix(site->place)) {
        return db_execute(db, "DELETE FROM landing_site WHERE drone_id = ?",
                          DB_VALUES(db_integer(record->id)), err);
    }
    return db_execute(db,
                      "INSERT OR REPLACE INTO landing_site"
                      " SELECT drone_id, ?, ?, ?, ?, ?, ? FROM vehicle WHERE drone_id = ?",
                      DB_VALUES(PLACE(site->place), PLACE(site->former_pad), db_real(site->rise_m),
                                db_real(site->pad_height_m), db_integer(record->id)),
                      err);
}

bool vehicles_save(struct db *db, const struct vehicle_record *record, struct error *err)
{
    const struct clearance *clearance = &record->clearance;
    char *detours = describe_outline(&clearance->detours);
    char *space = describe_space(&clearance->space);
    bool ok =
        db_execute(
            db,
            "UPDATE vehicle SET pad_latitude = ?, pad_longitude = ?,"
            " centre_latitude = ?, centre_longitude = ?,"
            " task_id = (SELECT id FROM task WHERE id = ?),"
            " order_id = ?, duty = ?, point_id = ?, service = ?, boot_id = ?,"
            " pack_lowest = ?, pack_used = ?, pack_flown_s = ?,"
            " from_latitude = ?, from_longitude = ?, to_latitude = ?,"
            " to_longitude = ?, via_pad = ?, spot_latitude = ?, spot_longitude = ?,"
            " dips = ?, is_above = ?, pad_height = ?, detours = ?, history_until = ?,"
            " is_landing_due = ?, space = ? WHERE drone_id = ?",
            DB_VALUES(PLACE(record->pad), PLACE(record->pad_centre), db_optional(record->task_id),
                      db_integer(record->order_id), db_text(record->duty),
                      db_optional(record->point_id), db_text(record->service),
                      db_optional(record->boot_id), db_real(record->battery.lowest_pct),
                      db_real(record->battery.used_pct), db_real(record->battery.flown_s),
                      PLACE(clearance->from), PLACE(clearance->to), db_integer(clearance->via_pad),
                      PLACE(clearance->spot), db_integer(clearance->descends),
                      db_integer(clearance->is_above), db_real(record->pad_height_m),
                      db_text(detours), db_integer(record->history_ms),
                      db_integer(record->is_landing_due), db_text(space), db_integer(record->id)),
            err) &&
        save_landing_site(db, record, err) &&
        (!record->task_since_ms ||
         db_execute(db,
                    "INSERT OR REPLACE INTO vehicle_stint"
                    " VALUES (?, ?, (SELECT id FROM task WHERE id = ?))",
                    DB_VALUES(db_integer(record->id), db_integer(record->task_since_ms),
                              db_optional(record->stint_task_id)),
                    err));

    free(detours);
    free(space);
    return ok;
}

bool vehicles_find_stream(struct db *db, uint32_t id, int64_t time_ms, struct stream_name *stream,
                          struct error *err)
{
    struct db_rows rows =
        db_query(db,
                 "SELECT mission_id, task_id FROM vehicle_stint LEFT JOIN task ON task.id = task_id"
                 " WHERE vehicle_stint.drone_id = ? AND since <= ? ORDER BY since DESC LIMIT 1",
                 DB_VALUES(db_integer(id), db_integer(time_ms)));

    *stream = (struct stream_name){ .kind = STREAM_DRONE, .source_id = id };
    if (db_next(&rows)) {
        stream->mission_id = db_integer_at(&rows, 0);
        stream->task_id = db_integer_at(&rows, 1);
    }
    return db_finish(&rows, err);
}

bool vehicles_find_stint_end(struct db *db, uint32_t id, int64_t time_ms, int64_t *end_ms,
                             struct error *err)
{
    return db_select_integer(
        db,
        "SELECT coalesce(min(since) - 1, ?3) FROM vehicle_stint WHERE drone_id = ?1 AND since > ?2",
        DB_VALUES(db_integer(id), db_integer(time_ms), db_integer(INT64_MAX)), end_ms, err);
}

bool vehicles_dismiss_above(struct db *db, uint32_t last_id, const char *duty, struct error *err)
{
    return db_execute(
        db, "UPDATE vehicle SET task_id = NULL, point_id = NULL, duty = ? WHERE drone_id > ?",
        DB_VALUES(db_text(duty), db_integer(last_id)), err);
}

bool vehicles_find_task(struct db *db, uint32_t id, int64_t sensor_id, int64_t mission_id,
                        int64_t *task_id, struct error *err)
{
    return db_select_integer(
        db,
        "SELECT id FROM task WHERE mission_id = ? AND +drone_id = ?"
        " AND EXISTS (SELECT 1 FROM task_sensor WHERE task_id = task.id AND sensor_id = ?)",
        DB_VALUES(db_integer(mission_id), db_integer(id), db_integer(sensor_id)), task_id, err);
}

static bool equip_task(struct db *db, uint32_t id, int64_t task_id, struct error *err)
{
    return equipment_add_to_task(db, id, task_id, err) &&
           reserved_add_vehicle_sensors(db, task_id, err);
}

bool vehicles_save_equipment(struct db *db, uint32_t id, const struct equipment *equipment,
                             struct error *err)
{
    int64_t task_id = 0;

    return equipment_save(db, id, equipment, err) &&
           db_select_integer(db, "SELECT task_id FROM vehicle WHERE drone_id = ?",
                             DB_VALUES(db_integer(id)), &task_id, err) &&
           (!task_id || equip_task(db, id, task_id, err));
}

static bool add_reserved_task(struct db *db, struct task *task, struct error *err)
{
    return db_begin(db, err) &&
           db_end(db, tasks_add(db, task, err) && reserved_add_streams(db, task->id, err), err);
}

bool vehicles_ensure_task(struct db *db, uint32_t id, int64_t sensor_id, int64_t mission_id,
                          int64_t *task_id, struct error *err)
{
    struct task task = {
        .mission_id = mission_id,
        .drone_id = id,
        .sensors = { { sensor_id }, 1 },
    };
    bool ok = vehicles_find_task(db, id, sensor_id, mission_id, &task.id, err) &&
              (task.id || add_reserved_task(db, &task, err)) && equip_task(db, id, task.id, err);

    *task_id = task.id;
    return ok;
}

bool vehicles_find_any_task(struct db *db, uint32_t id, int64_t mission_id, int64_t *task_id,
                            struct error *err)
{
    return db_select_integer(db, "SELECT min(id) FROM task WHERE mission_id = ? AND +drone_id = ?",
                             DB_VALUES(db_integer(mission_id), db_integer(id)), task_id, err);
}
