#include "sql/missions/missions.h"

#include <inttypes.h>

#include "sql/db/query.h"

#define HAS_OPEN_POINT                                                                             \
    "EXISTS (SELECT 1 FROM mission_point WHERE mission_id = mission.id AND due_at NOTNULL)"

bool missions_start(struct db *db, int64_t mission_id, int64_t now_ms, struct error *err)
{
    return db_execute(db,
                      "UPDATE mission SET state = 'running', started_at = ?"
                      " WHERE id = ? AND state = 'queued'",
                      DB_VALUES(db_integer(now_ms), db_integer(mission_id)), err);
}

static bool check_changed(struct db *db, int64_t mission_id, struct error *err)
{
    json_t *summary = db_changes(db) ? NULL : missions_summary(db, mission_id, err);

    if (summary) {
        error_set(err, ERROR_CONFLICT, "mission_over",
                  "mission %" PRId64 " is %s, not queued or running", mission_id,
                  json_string_value(json_object_get(summary, "state")));
    }
    json_decref(summary);
    return db_changes(db);
}

static bool set_paused(struct db *db, int64_t mission_id, bool paused, bool holds_fleet,
                       struct error *err)
{
    return db_execute(
               db,
               "UPDATE mission SET paused = ?, holds_fleet = ?"
               " WHERE id = ? AND state IN ('queued', 'running')",
               DB_VALUES(db_integer(paused), db_integer(holds_fleet), db_integer(mission_id)),
               err) &&
           check_changed(db, mission_id, err);
}

bool missions_pause(struct db *db, int64_t mission_id, bool has_fleet, struct error *err)
{
    return set_paused(db, mission_id, true, has_fleet, err);
}

bool missions_resume(struct db *db, int64_t mission_id, struct error *err)
{
    return set_paused(db, mission_id, false, false, err);
}

/* When the mission ?1 ends, a point has failed if it was never measured. A watch need not visit
 * every point, so its points fail only if it has no reading at all. */
#define HAS_FAILED                                                                                 \
    "(?2 OR (due_at = 0 AND (SELECT watch ISNULL OR last_serial = 0 FROM mission WHERE id = ?1)))"

bool missions_give_up_points(struct db *db, int64_t mission_id, int64_t point_id,
                             struct point_failure failure, struct error *err)
{
    return db_execute(db,
                      "UPDATE mission_point SET due_at = NULL, failure_code = iif(" HAS_FAILED
                      ", ?3, NULL),"
                      "   failure = iif(" HAS_FAILED ", ?4, NULL)"
                      " WHERE mission_id = ?1 AND due_at NOTNULL"
                      "   AND point_id BETWEEN ?2 AND iif(?2, ?2, 1 << 62)",
                      DB_VALUES(db_integer(mission_id), db_integer(point_id), db_text(failure.code),
                                db_text(failure.reason)),
                      err);
}

static bool is_all_measured(struct db *db, int64_t mission_id, bool *is_measured, struct error *err)
{
    int64_t found = 0;
    bool ok = db_select_integer(db,
                                "SELECT 1 FROM mission WHERE id = ? AND state = 'running'"
                                " AND every_s ISNULL AND measured_at NOTNULL",
                                DB_VALUES(db_integer(mission_id)), &found, err);

    *is_measured = found;
    return ok;
}

bool missions_abort(struct db *db, int64_t mission_id, int64_t now_ms, struct error *err)
{
    const struct point_failure failure = { "aborted", "the mission was aborted." };
    bool is_measured;

    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = is_all_measured(db, mission_id, &is_measured, err);
    if (ok && is_measured) {
        return db_end(db, missions_resume(db, mission_id, err), err);
    }
    ok = ok &&
         db_execute(db,
                    "UPDATE mission SET state = 'aborted', paused = FALSE, finished_at = ?"
                    " WHERE id = ? AND state IN ('queued', 'running')",
                    DB_VALUES(db_integer(now_ms), db_integer(mission_id)), err) &&
         check_changed(db, mission_id, err) &&
         missions_give_up_points(db, mission_id, 0, failure, err);
    return db_end(db, ok, err);
}

bool missions_expire_one(struct db *db, int64_t now_ms, int64_t *mission_id, struct error *err)
{
    const struct point_failure failure = { "deadline_passed", "the deadline passed." };

    return db_select_integer(db,
                             "SELECT id FROM mission WHERE state IN ('queued', 'running')"
                             " AND deadline <= ? AND " HAS_OPEN_POINT " LIMIT 1",
                             DB_VALUES(db_integer(now_ms)), mission_id, err) &&
           (!*mission_id || missions_give_up_points(db, *mission_id, 0, failure, err));
}

/* A mission has failed if any point has, but a watch only if every point has. */
bool missions_finish_one(struct db *db, int64_t now_ms, int64_t *mission_id, bool *failed,
                         struct error *err)
{
    struct db_rows rows = db_query(
        db,
        "UPDATE mission SET finished_at = ?, paused = FALSE,"
        "   state = iif((SELECT iif(watch ISNULL, max(failure NOTNULL), min(failure NOTNULL))"
        "     FROM mission_point WHERE mission_id = mission.id), 'failed', 'done')"
        " WHERE id = (SELECT id FROM mission WHERE state IN ('queued', 'running')"
        "   AND NOT " HAS_OPEN_POINT
        "   AND NOT EXISTS (SELECT 1 FROM vehicle JOIN task ON task.id = vehicle.task_id"
        "                   WHERE task.mission_id = mission.id))"
        " RETURNING id, state = 'failed'",
        DB_VALUES(db_integer(now_ms)));
    bool found = db_next(&rows);

    *mission_id = found ? db_integer_at(&rows, 0) : 0;
    *failed = found && db_integer_at(&rows, 1);
    return db_finish(&rows, err);
}

bool missions_add_event(struct db *db, const struct mission_event *event, struct error *err)
{
    /* Selecting from the mission's row drops an event whose mission has been deleted. A watch flies
     * legs without end, so it keeps none of the events that every leg brings. */
    return db_execute(
        db,
        "INSERT INTO mission_event (mission_id, time, drone_id, point_id, code, message)"
        " SELECT id, ?, ?, ?, ?, ? FROM mission WHERE id = ? AND hidden ISNULL"
        " AND (watch ISNULL OR ?4 NOT IN ('assigned', 'measured', 'not_cleared', 'gave_way'))",
        DB_VALUES(db_integer(event->time_ms), db_optional(event->drone_id),
                  db_optional(event->point_id), db_text(event->code), db_text(event->message),
                  db_integer(event->mission_id)),
        err);
}

bool missions_offer_event(struct db *db, const struct mission_event *event, bool *is_kept,
                          struct error *err)
{
    bool ok = missions_add_event(db, event, err);

    *is_kept = !ok || db_changes(db) > 0;
    return ok;
}
