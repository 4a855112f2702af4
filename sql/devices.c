#include "sql/devices.h"

#include "sql/query.h"

struct device_table {
    const char *insert;
    const char *ensure;
    const char *select;
    const char *list;
};

#define DEVICE_TABLE(table, more_columns, more_values, more_selected)                              \
    {                                                                                              \
        .insert = "INSERT INTO " table " (id, name" more_columns ") VALUES (?, ?" more_values ")"  \
                  " ON CONFLICT DO NOTHING RETURNING id",                                          \
        .ensure = "INSERT OR IGNORE INTO " table " (id) VALUES (?)",                               \
        .select = "SELECT id AS " table "Id, name" more_selected " FROM " table " WHERE id = ?",   \
        .list = "SELECT id AS " table "Id, name" more_selected " FROM " table " WHERE id > ?1"     \
                " AND (?2 IS NULL OR instr(lower(name), lower(?2))) ORDER BY id LIMIT ?3",         \
    }

static const struct device_table TABLES[] = {
    [DEVICE_DRONE] = DEVICE_TABLE("drone", "", "", ""),
    [DEVICE_SENSOR] = DEVICE_TABLE("sensor", "", "", ""),
    [DEVICE_CAMERA] = DEVICE_TABLE("camera", ", stream_url", ", ?", ", stream_url AS streamUrl"),
};

/* The end of the values, except for a camera. */
static struct db_value stream_url_of(const struct device *device)
{
    return device->kind == DEVICE_CAMERA ? db_text(device->stream_url)
                                         : (struct db_value){ .type = DB_END };
}

bool devices_add(struct db *db, struct device *device, struct error *err)
{
    const struct device_table *table = &TABLES[device->kind];

    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = db_insert_with_id(
        db, table->insert,
        DB_VALUES(db_optional(device->id), db_text(device->name), stream_url_of(device)),
        device_kind_name(device->kind), &device->id, err);
    return db_end(db, ok, err);
}

bool devices_ensure(struct db *db, enum device_kind kind, int64_t id, struct error *err)
{
    return db_execute(db, TABLES[kind].ensure, DB_VALUES(db_integer(id)), err);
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
