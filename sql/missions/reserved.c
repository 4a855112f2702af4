#include "sql/missions/reserved.h"

#include <inttypes.h>

#include "sql/db/query.h"

/* A vehicle is still flying home for a while after its mission was aborted. */
enum { MISSION_MARGIN_MS = 60 * 60 * 1000 };

#define KEY_OF(stream)                                                                             \
    db_integer((stream)->task_id), db_integer((stream)->kind), db_integer((stream)->source_id)

bool reserved_add_mission(struct db *db, int64_t mission_id, struct error *err)
{
    return db_execute(db, "UPDATE mission SET id_was_picked = TRUE WHERE id = ?",
                      DB_VALUES(db_integer(mission_id)), err);
}

bool reserved_check_mission(struct db *db, int64_t mission_id, struct error *err)
{
    struct db_rows rows = db_query(
        db, "SELECT state <> 'external' OR by_hand, id_was_picked FROM mission WHERE id = ?",
        DB_VALUES(db_integer(mission_id)));
    bool exists = db_next(&rows);
    bool is_flown = exists && db_integer_at(&rows, 0);
    bool was_picked = exists && db_integer_at(&rows, 1);

    return db_finish(&rows, err) &&
           (!(is_flown || was_picked) ||
            FAIL(err, ERROR_CONFLICT, "id_taken",
                 "mission %" PRId64 " %s, so nothing can be auto-registered in it; use another id,"
                 " or join that mission with POST /task",
                 mission_id, is_flown ? "is flown by Bandada" : "got its id from this server"));
}

bool reserved_add_streams(struct db *db, int64_t task_id, struct error *err)
{
    return db_execute(
        db,
        "INSERT OR IGNORE INTO reserved_stream (task_id, kind, source_id)"
        " SELECT id, ?2, drone_id FROM task WHERE id = ?1 AND drone_id NOTNULL"
        " UNION ALL SELECT task_id, ?3, sensor_id FROM task_sensor WHERE task_id = ?1",
        DB_VALUES(db_integer(task_id), db_integer(STREAM_DRONE), db_integer(STREAM_SENSOR)), err);
}

bool reserved_add_vehicle_sensors(struct db *db, int64_t task_id, struct error *err)
{
    return db_execute(
        db,
        "INSERT OR IGNORE INTO reserved_stream (task_id, kind, source_id)"
        " SELECT task_id, ?2, sensor_id FROM task JOIN vehicle_sensor USING (drone_id)"
        " JOIN task_sensor USING (sensor_id) WHERE task.id = ?1 AND task_id = ?1",
        DB_VALUES(db_integer(task_id), db_integer(STREAM_SENSOR)), err);
}

bool reserved_add_imported_task(struct db *db, const struct task *task, int64_t exported_id,
                                struct error *err)
{
    if (task->id != exported_id) {
        return reserved_add_streams(db, task->id, err);
    }
    return reserved_check_mission(db, task->mission_id, err) ||
           (err->kind == ERROR_CONFLICT && reserved_add_streams(db, task->id, err));
}

bool reserved_has_stream(struct db *db, const struct stream_name *stream, bool *is_reserved,
                         struct error *err)
{
    int64_t found = 0;
    bool ok = db_select_integer(
        db, "SELECT 1 FROM reserved_stream WHERE (task_id, kind, source_id) = (?, ?, ?)",
        DB_VALUES(KEY_OF(stream)), &found, err);

    *is_reserved = found;
    return ok;
}

bool reserved_check_unmarked_sample(struct db *db, const struct stream_name *stream,
                                    int64_t time_ms, struct error *err)
{
    int64_t is_ours = 0;

    return db_select_integer(db,
                             "SELECT 1 FROM reserved_stream"
                             " WHERE (task_id, kind, source_id) = (?, ?, ?)"
                             " AND ? BETWEEN unmarked_from AND unmarked_until",
                             DB_VALUES(KEY_OF(stream), db_integer(time_ms)), &is_ours, err) &&
           (is_ours ||
            FAIL(err, ERROR_CONFLICT, "id_taken",
                 "task %" PRId64 " of mission %" PRId64 " holds %s %" PRId64
                 "'s part in a flight that this server flew or imported; use other ids, or join"
                 " that mission with POST /task",
                 stream->task_id, stream->mission_id, stream_kind_name(stream->kind),
                 stream->source_id));
}

bool reserved_check_saved_sample(struct db *db, const struct stream_name *stream, int64_t time_ms,
                                 struct error *err)
{
    int64_t is_foreign = 0;

    return db_select_integer(
               db,
               "SELECT ?4 NOT BETWEEN requested_at - ?5 AND coalesce(finished_at + ?5, ?4)"
               " AND ?1 IS NOT (SELECT stint.task_id FROM vehicle_stint AS stint"
               "  WHERE stint.drone_id = task.drone_id AND since <= ?4 ORDER BY since DESC LIMIT 1)"
               " FROM reserved_stream JOIN task ON task.id = task_id"
               " JOIN mission ON mission.id = mission_id"
               " WHERE (task_id, kind, source_id) = (?1, ?2, ?3)",
               DB_VALUES(KEY_OF(stream), db_integer(time_ms), db_integer(MISSION_MARGIN_MS)),
               &is_foreign, err) &&
           (!is_foreign ||
            FAIL(err, ERROR_CONFLICT, "id_taken",
                 "its samples are not from the time of this server's mission %" PRId64
                 ", which has the same ids; import the export of their mission instead",
                 stream->mission_id));
}
