#include "sql/registry/devices.h"

#include <inttypes.h>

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
    [DEVICE_SENSOR] = DEVICE_TABLE("sensor", "", "", ""),
    [DEVICE_CAMERA] = DEVICE_TABLE("camera", ", stream_url", ", ?", ", stream_url AS streamUrl"),
};

/* Only a camera has this column. For the other kinds, the result ends the list of values. */
static struct db_value stream_url_of(const struct device *device)
{
    return device->kind == DEVICE_CAMERA ? db_text(device->stream_url)
                                         : (struct db_value){ .type = DB_END };
}

bool devices_add(struct db *db, struct device *device, struct error *err)
{
    return db_insert_with_id(
        db, TABLES[device->kind].insert,
        DB_VALUES(db_optional(device->id), db_text(device->name), stream_url_of(device)),
        device_kind_name(device->kind), &device->id, err);
}

static bool write_device(struct db *db, const char *sql, const struct device *device,
                         struct error *err)
{
    return db_execute(
        db, sql, DB_VALUES(db_integer(device->id), db_text(device->name), stream_url_of(device)),
        err);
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
