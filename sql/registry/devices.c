#include "sql/registry/devices.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sql/db/query.h"

struct device_table {
    const char *insert;
    const char *update;
    const char *delete;
    const char *select;
    const char *list;
};

#define DEVICE_TABLE(table, more_columns, more_values, more_selected)                              \
    {                                                                                              \
        .insert = "INSERT INTO " table " (id, name" more_columns ") VALUES (?, ?" more_values ")"  \
                  " ON CONFLICT DO NOTHING RETURNING id",                                          \
        .update = "UPDATE " table " SET (id, name" more_columns ") = (?1, ?2" more_values          \
                  ") WHERE id = ?1",                                                               \
        .delete = "DELETE FROM " table " WHERE id = ?",                                            \
        .select = "SELECT id AS " table "Id, name" more_selected " FROM " table " WHERE id = ?",   \
        .list = "SELECT id AS " table "Id, name" more_selected " FROM " table " WHERE id > ?1"     \
                " AND (?2 IS NULL OR instr(lower(name), lower(?2))) ORDER BY id LIMIT ?3",         \
    }

static const struct device_table TABLES[] = {
    [DEVICE_DRONE] = DEVICE_TABLE("drone", "", "", ""),
    [DEVICE_SENSOR] =
        DEVICE_TABLE("sensor", ", latitude, longitude, height, former_places", ", ?, ?, ?, ?",
                     ", latitude, longitude, height, CAST(former_places AS BLOB) AS formerPlaces"),
    [DEVICE_CAMERA] = DEVICE_TABLE("camera", ", stream_url", ", ?", ", stream_url AS streamUrl"),
};

/* A device's columns, as parameters for its table's statements. */
struct device_row {
    struct db_value values[7]; /* those that are left zeroed end the list */
    char *former_places;       /* for the caller to free */
};

static struct device_row row_of(const struct device *device)
{
    const struct sensor_place *place = &device->place;
    struct device_row row = { .values = { db_optional(device->id), db_text(device->name) } };

    if (device->kind == DEVICE_CAMERA) {
        row.values[2] = db_text(device->stream_url);
    } else if (device->kind == DEVICE_SENSOR) {
        row.former_places = json_array_size(place->former) ? json_to_text(place->former) : NULL;
        row.values[2] = db_real(place->point.latitude_deg);
        row.values[3] = db_real(place->point.longitude_deg);
        row.values[4] = db_real(place->height_m);
        row.values[5] = db_text(row.former_places);
    }
    return row;
}

bool devices_add(struct db *db, struct device *device, struct error *err)
{
    struct device_row row = row_of(device);
    bool ok = db_insert_with_id(db, TABLES[device->kind].insert, row.values,
                                device_kind_name(device->kind), &device->id, err);

    free(row.former_places);
    return ok;
}

static bool write_device(struct db *db, const char *sql, const struct device *device,
                         struct error *err)
{
    struct device_row row = row_of(device);
    bool ok = db_execute(db, sql, row.values, err);

    free(row.former_places);
    return ok;
}

bool devices_ensure(struct db *db, const struct device *device, struct error *err)
{
    return write_device(db, TABLES[device->kind].insert, device, err);
}

bool devices_change(struct db *db, const struct device *device, struct error *err)
{
    return write_device(db, TABLES[device->kind].update, device, err);
}

bool devices_delete(struct db *db, enum device_kind kind, int64_t id, struct error *err)
{
    if (devices_check(db, kind, id, err) &&
        db_execute(db, TABLES[kind].delete, DB_VALUES(db_integer(id)), err)) {
        return true;
    }
    if (err->kind == ERROR_CONFLICT) {
        error_set(err, ERROR_CONFLICT, "in_use",
                  "%s %" PRId64
                  " is part of a task, a measurement or the ground's fleet; change or "
                  "delete its tasks first",
                  device_kind_name(kind), id);
    }
    return false;
}

enum device_kind device_kind_of(enum stream_kind kind)
{
    return kind == STREAM_DRONE ? DEVICE_DRONE : DEVICE_SENSOR;
}

json_t *devices_get(struct db *db, enum device_kind kind, int64_t id, struct error *err)
{
    return db_select_by_id(db, TABLES[kind].select, device_kind_name(kind), id, err);
}

bool devices_check(struct db *db, enum device_kind kind, int64_t id, struct error *err)
{
    return json_discard(devices_get(db, kind, id, err));
}

json_t *devices_list(struct db *db, enum device_kind kind, const struct list_filter *filter,
                     struct error *err)
{
    return db_select_json(
        db, TABLES[kind].list,
        DB_VALUES(db_integer(filter->after_id), db_text(filter->search), db_integer(filter->limit)),
        err);
}
