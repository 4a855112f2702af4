/* Registers and renames missions. Each change is stored as a mission event, so that
 * /events reports the change. */
#include <inttypes.h>
#include <string.h>

#include "sql/db/query.h"
#include "sql/missions/missions.h"
#include "sql/missions/reserved.h"

static bool add_event(struct db *db, int64_t mission_id, int64_t now_ms, const char *code,
                      const char *message, struct error *err)
{
    const struct mission_event event = { mission_id, now_ms, .code = code, .message = message };

    return missions_add_event(db, &event, err);
}

bool missions_explain_hidden(struct db *db, int64_t mission_id, struct error *err)
{
    const struct error cause = *err;
    struct error ignored;

    if (strcmp(cause.code, "id_taken") != 0 && strcmp(cause.code, "unknown_mission") != 0) {
        return false;
    }
    struct db_rows rows =
        db_query(db, "SELECT hidden = 'importing' FROM mission WHERE id = ? AND hidden NOTNULL",
                 DB_VALUES(db_integer(mission_id)));
    bool is_hidden = db_next(&rows);
    bool is_importing = is_hidden && db_integer_at(&rows, 0);

    db_finish(&rows, &ignored);
    if (is_importing) {
        error_set(err, cause.kind, cause.code,
                  "%s: its import has not finished; if the import was interrupted, run it again,"
                  " or remove the mission with DELETE /mission/%" PRId64,
                  cause.message, mission_id);
    } else if (is_hidden) {
        error_set(err, cause.kind, cause.code,
                  "%s: it has been deleted, and its id is free once its rows have been removed",
                  cause.message);
    }
    return false;
}

bool missions_register(struct db *db, const struct mission_label *label, int64_t now_ms,
                       int64_t *mission_id, struct error *err)
{
    int64_t wanted_id = label->id; /* mission_id may point into the label */

    if (!db_begin(db, err)) {
        return false;
    }
    bool ok =
        db_insert_with_id(db,
                          "INSERT INTO mission (id, name, state, by_hand, requested_at)"
                          " VALUES (?, ?, 'external', ?, ?) ON CONFLICT DO NOTHING RETURNING id",
                          DB_VALUES(db_optional(label->id), db_text(label->name),
                                    db_integer(label->is_manual), db_integer(now_ms)),
                          "mission", mission_id, err) &&
        (wanted_id || reserved_add_mission(db, *mission_id, err)) &&
        add_event(db, *mission_id, now_ms, "registered", "Registered.", err);
    return db_end(db, ok, err) || missions_explain_hidden(db, wanted_id, err);
}

bool missions_rename(struct db *db, const struct mission_label *label, int64_t now_ms,
                     struct error *err)
{
    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = db_execute(db, "UPDATE mission SET name = ?1 WHERE id = ?2 AND name IS NOT ?1",
                         DB_VALUES(db_text(label->name), db_integer(label->id)), err) &&
              (db_changes(db) == 0 || add_event(db, label->id, now_ms, "renamed", "Renamed.", err));
    return db_end(db, ok, err);
}

bool missions_is_manual(struct db *db, int64_t mission_id, bool *is_manual, struct error *err)
{
    int64_t found = 0;
    bool ok = db_select_integer(db, "SELECT 1 FROM mission WHERE id = ? AND by_hand",
                                DB_VALUES(db_integer(mission_id)), &found, err);

    *is_manual = found;
    return ok;
}

bool missions_check_at_rest(struct db *db, int64_t mission_id, struct error *err)
{
    json_t *summary = missions_summary(db, mission_id, err);
    const char *state = json_string_value(json_object_get(summary, "state"));
    int64_t vehicles_out = 0;
    bool ok =
        state && ((strcmp(state, "queued") != 0 && strcmp(state, "running") != 0) ||
                  FAIL(err, ERROR_CONFLICT, "mission_in_flight",
                       "mission %" PRId64 " is %s; wait until it has ended", mission_id, state));

    ok = ok &&
         db_select_integer(
             db, "SELECT count(*) FROM vehicle JOIN task ON task.id = task_id WHERE mission_id = ?",
             DB_VALUES(db_integer(mission_id)), &vehicles_out, err) &&
         (!vehicles_out ||
          FAIL(err, ERROR_CONFLICT, "mission_in_flight",
               "mission %" PRId64 " has vehicles in the air; wait until they have landed",
               mission_id));
    json_decref(summary);
    return ok;
}
