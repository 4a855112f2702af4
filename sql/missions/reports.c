/* Reads missions, their events and their measurements as the JSON that the API serves. */
#include "core/base/memory.h"
#include "sql/db/query.h"
#include "sql/missions/missions.h"
#include "sql/missions/report_columns.h"
#include "sql/registry/tasks.h"

#define SELECT_SUMMARY                                                                             \
    "SELECT id AS missionId, uid, name, state, paused, policy, stood_in AS policyFailed,"          \
    " protocol, CAST(params AS BLOB) AS params, nullif(space_radius, 0) AS 'space.radius',"        \
    " nullif(space_low, 0) AS 'space.low', nullif(space_high, 0) AS 'space.high',"                 \
    " by_hand AS byHand, priority, deadline,"                                                      \
    " dwell_s AS dwell, height, nullif(every_s, 0) AS every, watch,"                               \
    " height_above_ground AS heightAboveGround, linger_s AS linger, vehicles,"                     \
    " request_key AS idempotencyKey, requested_at AS requestedAt,"                                 \
    " started_at AS startedAt, measured_at AS measuredAt, finished_at AS finishedAt,"              \
    " (SELECT count(*) FROM mission_point WHERE mission_id = mission.id) AS pointCount,"           \
    " (SELECT count(measured_at) FROM mission_point_state WHERE mission_id = mission.id)"          \
    "   AS measuredCount,"                                                                         \
    " (SELECT coalesce(sum(measurement_count), 0) FROM mission_point WHERE mission_id = "          \
    "mission.id)"                                                                                  \
    "   AS measurementCount,"                                                                      \
    " (SELECT coalesce(sum(shot_count), 0) FROM mission_point WHERE mission_id = mission.id)"      \
    "   AS shotCount FROM mission WHERE hidden ISNULL"

static const char SELECT_MEASUREMENTS[] =
    "SELECT " MEASUREMENT_COLUMNS " FROM (SELECT * FROM measurement WHERE mission_id = ? "
    "       ORDER BY time DESC, point_id DESC, sequence DESC LIMIT ?)"
    " ORDER BY time, point_id, sequence";

static const char SELECT_SHOTS[] =
    "SELECT " SHOT_COLUMNS
    " FROM (SELECT * FROM shot WHERE mission_id = ? ORDER BY time DESC LIMIT ?)"
    " ORDER BY time, drone_id";

/* Results are published at every change. If each message had all the measurements, the cost would
 * grow with the square of the mission's length. A standing request's measurements never end. */
enum { RESULTS_UNDER_WAY = 100 };

/* A list that is built in memory has at most this many results, or one for each point. */
enum { MOST_RESULTS = 10000 };

enum detail { DETAIL_RESULTS, DETAIL_REPORT };

static const char SELECT_POINTS[] =
    "SELECT " POINT_COLUMNS
    " FROM mission_point AS wanted" JOIN_LATEST_MEASUREMENT JOIN_ASSIGNED_VEHICLE
    " WHERE wanted.mission_id = ?1 ORDER BY ordinal";

static const char SELECT_EVENTS[] =
    "SELECT " EVENT_COLUMNS
    " FROM (SELECT * FROM mission_event WHERE mission_id = ? ORDER BY id DESC LIMIT ?) ORDER BY id";

static const char SELECT_SCRIPTS[] =
    "SELECT time, policy, files, conditions FROM mission_script WHERE mission_id = ? ORDER BY id";

static void parse_column(json_t *row, const char *key)
{
    const char *text = json_string_value(json_object_get(row, key));

    if (text) {
        json_attach(row, key, json_loads(text, JSON_DECODE_ANY, NULL));
    }
}

static json_t *load_tasks(struct db *db, int64_t mission_id, struct error *err)
{
    const struct list_filter filter = { .mission_id = mission_id, .limit = INT64_MAX };

    return tasks_list(db, &filter, err);
}

static json_t *load_scripts(struct db *db, const struct db_value *id, struct error *err)
{
    json_t *scripts = db_select_json(db, SELECT_SCRIPTS, id, err);

    for (size_t i = 0; i < json_array_size(scripts); i++) {
        parse_column(json_array_get(scripts, i), "files");
        parse_column(json_array_get(scripts, i), "conditions");
    }
    return scripts;
}

/* Clients poll for the times, so the times are present from the start, as null. */
static void complete_summary(json_t *summary)
{
    static const char *const keys[] = { "startedAt", "measuredAt", "finishedAt" };
    static const char *const flags[] = { "paused", "policyFailed", "byHand" };

    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        json_attach(summary, flags[i], json_boolean(json_integer_at(summary, flags[i])));
    }
    parse_column(summary, "vehicles");
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (!json_object_get(summary, keys[i])) {
            json_object_set_new(summary, keys[i], json_null());
        }
    }
}

/* Parameters: 1 and 2 the time and the id to start before, 3 search, 4 state, 5 drone, 6 limit. */
#define LIST_WHERE(condition)                                                                      \
    SELECT_SUMMARY " AND " condition " AND (requested_at, id) < (coalesce(?1, 1e18), ?2)"          \
                   " AND (?3 IS NULL OR instr(lower(name), lower(?3)) OR CAST(id AS TEXT) = ?3)"   \
                   " AND (?5 IS NULL OR EXISTS (SELECT 1 FROM task WHERE mission_id = mission.id"  \
                   "   AND +drone_id = ?5)) ORDER BY requested_at DESC, id DESC LIMIT ?6"

/* A list walks back from the newest mission until the page is full. That walk would be long for a
 * drone that has seldom flown, so such a drone's missions are found from its tasks, and sorted. */
static const char *choose_list_query(struct db *db, const struct list_filter *filter,
                                     struct error *err)
{
    enum { FEW_TASKS = 500 };
    int64_t has_many = true;

    if (filter->drone_id &&
        !db_select_integer(db, "SELECT 1 FROM task WHERE drone_id = ? LIMIT 1 OFFSET ?",
                           DB_VALUES(db_integer(filter->drone_id), db_integer(FEW_TASKS)),
                           &has_many, err)) {
        return NULL;
    }
    if (!has_many) {
        return LIST_WHERE("id IN (SELECT mission_id FROM task WHERE drone_id = ?5)"
                          " AND (?4 IS NULL OR state = ?4)");
    }
    return filter->state ? LIST_WHERE("state = ?4") : LIST_WHERE("TRUE");
}

json_t *missions_list(struct db *db, const struct list_filter *filter, struct error *err)
{
    const char *sql = choose_list_query(db, filter, err);
    const struct db_value *values = DB_VALUES(
        db_optional(filter->after_time_ms), db_integer(filter->after_id), db_text(filter->search),
        db_text(filter->state), db_optional(filter->drone_id), db_integer(filter->limit));
    json_t *list = sql ? db_select_json(db, sql, values, err) : NULL;

    for (size_t i = 0; i < json_array_size(list); i++) {
        complete_summary(json_array_get(list, i));
    }
    return list;
}

json_t *missions_summary(struct db *db, int64_t mission_id, struct error *err)
{
    json_t *summary = db_select_by_id(db, SELECT_SUMMARY " AND id = ?", "mission", mission_id, err);

    if (summary) {
        complete_summary(summary);
    } else {
        missions_explain_hidden(db, mission_id, err);
    }
    return summary;
}

bool missions_is_standing(const json_t *summary)
{
    return json_object_get(summary, "every") || json_object_get(summary, "watch");
}

static bool has_all_results(const json_t *summary)
{
    return json_integer_at(summary, "finishedAt") ||
           (json_integer_at(summary, "measuredAt") && !missions_is_standing(summary));
}

static int64_t rows_wanted(const json_t *summary, enum detail detail)
{
    bool is_standing = missions_is_standing(summary);

    if (detail == DETAIL_RESULTS && (is_standing || !has_all_results(summary))) {
        return RESULTS_UNDER_WAY;
    }
    return detail == DETAIL_REPORT && is_standing ? STANDING_ROWS : INT64_MAX;
}

static int64_t results_wanted(const json_t *summary, enum detail detail)
{
    int64_t wanted = rows_wanted(summary, detail);
    int64_t point_count = json_integer_at(summary, "pointCount");
    int64_t most = point_count > MOST_RESULTS ? point_count : MOST_RESULTS;

    return wanted < most ? wanted : most;
}

static json_t *load_mission(struct db *db, int64_t mission_id, enum detail detail,
                            struct error *err)
{
    const struct db_value *id = DB_VALUES(db_integer(mission_id));

    if (!db_begin_reading(db, err)) {
        return NULL;
    }
    json_t *mission = missions_summary(db, mission_id, err);
    const struct db_value *latest = DB_VALUES(id[0], db_integer(rows_wanted(mission, detail)));
    const struct db_value *results = DB_VALUES(id[0], db_integer(results_wanted(mission, detail)));
    bool ok = mission &&
              json_attach(mission, "measurements",
                          db_select_json(db, SELECT_MEASUREMENTS, results, err)) &&
              json_attach(mission, "shots", db_select_json(db, SELECT_SHOTS, results, err));
    if (ok && (detail != DETAIL_RESULTS || has_all_results(mission))) {
        ok = json_attach(
            mission, "points",
            db_select_json(db, SELECT_POINTS, DB_VALUES(id[0], db_integer(INT64_MAX)), err));
    }
    if (ok && detail != DETAIL_RESULTS) {
        ok = json_attach(mission, "tasks", load_tasks(db, mission_id, err)) &&
             json_attach(mission, "events", db_select_json(db, SELECT_EVENTS, latest, err)) &&
             json_attach(mission, "scripts", load_scripts(db, id, err)) &&
             json_attach(mission, "vehicleScripts",
                         missions_flown_scripts(db, mission_id, false, err));
    }
    return json_keep_if(db_end(db, ok, err), mission);
}

json_t *missions_results(struct db *db, int64_t mission_id, struct error *err)
{
    return load_mission(db, mission_id, DETAIL_RESULTS, err);
}

json_t *missions_report(struct db *db, int64_t mission_id, struct error *err)
{
    return load_mission(db, mission_id, DETAIL_REPORT, err);
}

json_t *missions_tasks_and_scripts(struct db *db, int64_t mission_id, bool has_texts,
                                   struct error *err)
{
    json_t *lists = json_object();
    bool ok =
        json_attach(lists, "tasks", load_tasks(db, mission_id, err)) &&
        json_attach(lists, "scripts", load_scripts(db, DB_VALUES(db_integer(mission_id)), err)) &&
        json_attach(lists, "vehicleScripts",
                    missions_flown_scripts(db, mission_id, has_texts, err));

    return json_keep_if(ok, lists);
}

bool missions_is_settled(struct db *db, int64_t mission_id, bool *is_settled, struct error *err)
{
    int64_t is_awaited = 0;
    bool ok = db_select_integer(
        db, "SELECT 1 FROM mission_point WHERE mission_id = ? AND due_at = 0 LIMIT 1",
        DB_VALUES(db_integer(mission_id)), &is_awaited, err);

    *is_settled = !is_awaited;
    return ok;
}

bool missions_event_before(struct db *db, int64_t mission_id, int64_t *number, struct error *err)
{
    return db_select_integer(db, "SELECT min(id) - 1 FROM mission_event WHERE mission_id = ?",
                             DB_VALUES(db_integer(mission_id)), number, err);
}

bool missions_newest_event(struct db *db, int64_t *number, struct error *err)
{
    return db_select_integer(db, "SELECT max(id) FROM mission_event", NULL, number, err);
}

static json_t *summary_even_if_deleted(struct db *db, int64_t mission_id, struct error *err)
{
    json_t *summary = missions_summary(db, mission_id, err);

    if (summary || err->kind != ERROR_NOT_FOUND) {
        return summary;
    }
    return json_pack("{s:I, s:s}", "missionId", (json_int_t)mission_id, "state", "deleted");
}

json_t *missions_changes(struct db *db, int64_t after, int64_t through, int64_t limit,
                         struct error *err)
{
    json_t *changes = db_select_json(
        db,
        "SELECT id AS number, mission_id AS missionId, time AS 'event.time',"
        " code AS 'event.code', message AS 'event.message',"
        " drone_id AS 'event.droneId', point_id AS 'event.pointId'"
        " FROM mission_event WHERE id > ? AND id <= ?"
        " AND (mission_id NOT IN hidden_mission OR code = 'deleted') ORDER BY id LIMIT ?",
        DB_VALUES(db_integer(after), db_integer(through), db_integer(limit)), err);
    /* A summary counts every point, so it is reused for a run of events of the same mission. */
    json_t *summary = NULL;
    bool ok = changes;

    for (size_t i = 0; ok && i < json_array_size(changes); i++) {
        json_t *change = json_array_get(changes, i);
        int64_t mission_id = json_integer_at(change, "missionId");
        if (mission_id != json_integer_at(summary, "missionId")) {
            json_decref(summary);
            summary = summary_even_if_deleted(db, mission_id, err);
        }
        ok = json_object_update(change, summary) == 0;
    }
    json_decref(summary);
    return json_keep_if(ok, changes);
}
