#include "sql/missions/auto_register.h"

#include "sql/db/query.h"
#include "sql/missions/missions.h"
#include "sql/missions/reserved.h"
#include "sql/registry/devices.h"
#include "sql/registry/tasks.h"

static bool ensure_mission(struct db *db, int64_t mission_id, int64_t now_ms, struct error *err)
{
    const struct mission_label label = { .id = mission_id };
    int64_t exists = 0;

    return db_select_integer(db, "SELECT 1 FROM mission WHERE id = ? AND hidden ISNULL",
                             DB_VALUES(db_integer(mission_id)), &exists, err) &&
           (exists ? reserved_check_mission(db, mission_id, err)
                   : missions_register(db, &label, now_ms, &mission_id, err));
}

bool auto_register_stream(struct db *db, const struct stream_name *stream, int64_t now_ms,
                          struct error *err)
{
    const struct device device = device_with_id(device_kind_of(stream->kind), stream->source_id);
    const struct db_value task = db_integer(stream->task_id);
    /* If a sensor publishes first, its task has no drone until the drone publishes too. */
    const char *join = stream->kind == STREAM_DRONE
                           ? "UPDATE task SET drone_id = ?2 WHERE id = ?1 AND drone_id IS NULL"
                           : "INSERT OR IGNORE INTO task_sensor VALUES (?1, ?2)";

    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = ensure_mission(db, stream->mission_id, now_ms, err) &&
              devices_ensure(db, &device, err) &&
              db_execute(db, "INSERT OR IGNORE INTO task (id, mission_id) VALUES (?, ?)",
                         DB_VALUES(task, db_integer(stream->mission_id)), err) &&
              db_execute(db, join, DB_VALUES(task, db_integer(stream->source_id)), err) &&
              tasks_check_stream(db, stream, err);
    return db_end(db, ok, err);
}
