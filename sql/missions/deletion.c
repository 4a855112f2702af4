#include "sql/missions/deletion.h"

#include "core/base/memory.h"
#include "sql/db/query.h"
#include "sql/db/slices.h"
#include "sql/missions/missions.h"

enum { STEP_ROWS = 200 };

/* Measurements are stored by point, and indexed by time. Deleting them in either order would
 * rewrite a page of the other for each row. So they go in blocks of the oldest, and point by point
 * within a block. */
enum { BLOCK_ROWS = 50000 };

struct sweep {
    struct db *db;
    int64_t wanted_id; /* 0 for any deleted mission */
    struct sweep_position *at;
};

/* Once the measurements have gone, each statement is repeated until it deletes nothing. */
static const char *const DELETE_THE_REST[] = {
    "DELETE FROM shot WHERE mission_id = ?1 AND time IN ("
    " SELECT time FROM shot WHERE mission_id = ?1 LIMIT ?2)",
    "DELETE FROM mission_event WHERE id IN ("
    " SELECT id FROM mission_event WHERE mission_id = ?1 AND code <> 'deleted' LIMIT ?2)",
    "DELETE FROM mission_point WHERE mission_id = ?1 AND point_id IN ("
    " SELECT point_id FROM mission_point WHERE mission_id = ?1 LIMIT ?2)",
};

bool deletion_begin(struct db *db, int64_t mission_id, int64_t now_ms, struct error *err)
{
    const struct db_value *id = DB_VALUES(db_integer(mission_id));
    const struct mission_event event = { mission_id, now_ms, .code = "deleted",
                                         .message = "Deleted." };
    int64_t is_hidden = 0;

    if (!db_begin(db, err)) {
        return false;
    }
    /* The uid and the request's key are given up, so that they can be used again at once. */
    bool ok = db_select_integer(db, "SELECT hidden NOTNULL FROM mission WHERE id = ?", id,
                                &is_hidden, err) &&
              (is_hidden || (missions_check_at_rest(db, mission_id, err) &&
                             missions_add_event(db, &event, err))) &&
              db_execute(db,
                         "UPDATE mission SET hidden = 'deleted', uid = lower(hex(randomblob(16))),"
                         " request_key = NULL WHERE id = ?",
                         id, err) &&
              db_execute(db, "DELETE FROM task WHERE mission_id = ?", id, err) &&
              missions_delete_scripts(db, mission_id, err);
    return db_end(db, ok, err);
}

static bool find_deleted(struct db *db, int64_t wanted_id, int64_t *found_id, struct error *err)
{
    return db_select_integer(db, "SELECT id FROM mission WHERE hidden = 'deleted' AND ? IN (0, id)",
                             DB_VALUES(db_integer(wanted_id)), found_id, err);
}

/* Another program may have finished the sweep, and the id may belong to a new mission by now. */
static bool choose_mission(void *context, struct error *err)
{
    struct sweep *sweep = context;
    int64_t former_id = sweep->at->mission_id;
    bool ok = find_deleted(sweep->db, sweep->wanted_id, &sweep->at->mission_id, err);

    sweep->at->has_block &= sweep->at->mission_id == former_id;
    return ok;
}

static bool begin_block(struct sweep *sweep, struct error *err)
{
    struct db_rows rows =
        db_query(sweep->db,
                 "SELECT coalesce((SELECT time FROM measurement WHERE mission_id = ?1"
                 "                 ORDER BY time LIMIT 1 OFFSET ?2), ?3)"
                 " WHERE EXISTS (SELECT 1 FROM measurement WHERE mission_id = ?1)",
                 DB_VALUES(db_integer(sweep->at->mission_id), db_integer(BLOCK_ROWS),
                           db_integer(INT64_MAX)));

    sweep->at->has_block = db_next(&rows);
    sweep->at->block_end_ms = sweep->at->has_block ? db_integer_at(&rows, 0) : 0;
    sweep->at->point_id = 0;
    return db_finish(&rows, err);
}

static bool sweep_block(struct sweep *sweep, struct error *err)
{
    const struct db_value mission = db_integer(sweep->at->mission_id);

    if (!db_execute(sweep->db,
                    "DELETE FROM measurement WHERE mission_id = ?1 AND point_id = ?2 AND time <= "
                    " min(?3, coalesce((SELECT time FROM measurement WHERE mission_id = ?1"
                    "   AND point_id = ?2 ORDER BY time LIMIT 1 OFFSET ?4 - 1), ?3))",
                    DB_VALUES(mission, db_integer(sweep->at->point_id),
                              db_integer(sweep->at->block_end_ms), db_integer(STEP_ROWS)),
                    err)) {
        return false;
    }
    if (db_changes(sweep->db) >= STEP_ROWS) {
        return true;
    }
    bool ok = db_select_integer(
        sweep->db, "SELECT min(point_id) FROM measurement WHERE mission_id = ? AND point_id > ?",
        DB_VALUES(mission, db_integer(sweep->at->point_id)), &sweep->at->point_id, err);
    sweep->at->has_block = sweep->at->point_id != 0;
    return ok;
}

static bool sweep_the_rest(struct sweep *sweep, struct error *err)
{
    const struct db_value mission = db_integer(sweep->at->mission_id);

    for (size_t i = 0; i < COUNT_OF(DELETE_THE_REST); i++) {
        if (!db_execute(sweep->db, DELETE_THE_REST[i], DB_VALUES(mission, db_integer(STEP_ROWS)),
                        err)) {
            return false;
        }
        if (db_changes(sweep->db) > 0) {
            return true;
        }
    }
    return db_execute(sweep->db, "DELETE FROM mission WHERE id = ?", DB_VALUES(mission), err) &&
           choose_mission(sweep, err);
}

static bool sweep_step(void *context, bool *is_done, struct error *err)
{
    struct sweep *sweep = context;
    bool ok = !sweep->at->mission_id ||
              ((sweep->at->has_block || begin_block(sweep, err)) &&
               (sweep->at->has_block ? sweep_block(sweep, err) : sweep_the_rest(sweep, err)));

    *is_done = !sweep->at->mission_id;
    return ok;
}

bool deletion_sweep_slice(struct db *db, int64_t mission_id, struct sweep_position *position,
                          bool *is_done, struct error *err)
{
    struct sweep sweep = { db, mission_id, position };

    return db_write_slice(db, &(struct sliced_job){ choose_mission, sweep_step, &sweep }, is_done,
                          err);
}

bool deletion_sweep(struct db *db, int64_t mission_id, struct error *err)
{
    struct sweep_position position = { 0 };
    struct sweep sweep = { db, mission_id, &position };

    return db_write_in_slices(db, &(struct sliced_job){ choose_mission, sweep_step, &sweep }, err);
}

bool deletion_is_unfinished(struct db *db, int64_t mission_id, bool *is_unfinished,
                            struct error *err)
{
    int64_t found_id = 0;
    bool ok = find_deleted(db, mission_id, &found_id, err);

    *is_unfinished = found_id;
    return ok;
}
