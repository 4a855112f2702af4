#include "sql/missions/queue.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/mission/needs_json.h"
#include "sql/db/query.h"
#include "sql/missions/missions.h"

#define IS_LIVE "state IN ('queued', 'running')"
#define VEHICLE_BITS                                                                               \
    "iif(vehicles ISNULL, -1, coalesce((SELECT sum(1 << value) FROM json_each(vehicles)), -1))"

static char *list_vehicles(uint64_t vehicles)
{
    struct buffer list = { 0 };

    for (int id = 1; id < 64 && vehicles != MISSION_ANY_VEHICLE; id++) {
        if (vehicles >> id & 1) {
            buffer_append_format(&list, "%c%d", list.length ? ',' : '[', id);
        }
    }
    if (list.length) {
        buffer_append_text(&list, "]");
    }
    return list.data;
}

/* Takes over the reference. NULL gives NULL. */
static char *to_column(json_t *json)
{
    char *text = json ? json_to_text(json) : NULL;

    json_decref(json);
    return text;
}

static bool insert_mission(struct db *db, const struct mission_request *request, int64_t now_ms,
                           int64_t *mission_id, struct error *err)
{
    const struct mission_terms *terms = &request->terms;
    char *vehicles = list_vehicles(terms->vehicles);
    const struct mesh_work *work = &terms->work;
    char *needs = to_column(needs_to_json(&terms->needs));
    bool ok = db_insert_with_id(
        db,
        "INSERT INTO mission (id, name, state, requested_at, queued_at, policy, priority, deadline,"
        "   dwell_s, height, every_s, linger_s, vehicles, request_key, request_hash,"
        "   protocol, params, order_params, needs, space_radius, space_low, space_high, watch,"
        "   height_above_ground)"
        " VALUES (?1, ?2, 'queued', ?3,"
        "   coalesce((SELECT queued_at FROM mission WHERE id = ?4 AND " IS_LIVE "), ?3),"
        "   ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''),"
        "   nullif(?, 0))"
        " ON CONFLICT DO NOTHING RETURNING id",
        DB_VALUES(db_optional(request->mission_id), db_text(request->name), db_integer(now_ms),
                  db_integer(request->replaces), db_text(request->policy),
                  db_integer(terms->priority), db_optional(terms->deadline_ms),
                  db_real(terms->dwell_s), db_real(terms->height_m), db_real(terms->every_s),
                  db_real(terms->linger_s), db_text(vehicles), db_text(request->key),
                  db_text(request->hash), db_text(work_protocol(work)), db_text(request->params),
                  db_text(work->params), db_text(needs), db_real(work->space.radius_m),
                  db_real(work->space.low_m), db_real(work->space.high_m), db_text(terms->watch),
                  db_real(terms->above_ground_m)),
        "mission", mission_id, err);

    free(needs);
    free(vehicles);
    return ok || missions_explain_hidden(db, request->mission_id, err);
}

static bool copy_point(struct db *db, int64_t mission_id, const struct requested_point *point,
                       size_t ordinal, struct error *err)
{
    char *path = to_column(item_path_to_json(&point->path));
    int64_t copied;

    /* The update changes nothing; it makes a repeated point return its row. */
    bool ok = db_select_integer(
        db,
        "INSERT INTO mission_point (mission_id, ordinal, due_at, point_id, name,"
        "   latitude, longitude, height, path, seconds, height_above_ground)"
        " SELECT ?1, ?2, 0, id, name, latitude, longitude, height, NULL, nullif(?9, 0), NULL"
        "   FROM point WHERE id = ?3 AND ?5 ISNULL"
        " UNION ALL SELECT ?1, ?2, 0, ?3, coalesce(?4, ?5 || ', ' || ?6), ?5, ?6, ?7, ?8,"
        "   nullif(?9, 0), nullif(?10, 0) WHERE ?5 NOTNULL"
        " ON CONFLICT DO UPDATE SET ordinal = ordinal RETURNING point_id",
        DB_VALUES(db_integer(mission_id), db_integer((int64_t)ordinal), db_integer(point->id),
                  db_text(point->name), db_real(point->place.latitude_deg),
                  db_real(point->place.longitude_deg), db_real(point->height_m), db_text(path),
                  db_real(point->seconds), db_real(point->above_ground_m)),
        &copied, err);

    free(path);
    return ok && (copied || FAIL(err, ERROR_NOT_FOUND, "unknown_point",
                                 "the site has no point %" PRId64, point->id));
}

bool queue_add(struct db *db, const struct mission_request *request, int64_t now_ms,
               int64_t *mission_id, struct error *err)
{
    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = insert_mission(db, request, now_ms, mission_id, err);
    for (size_t i = 0; ok && i < request->point_count; i++) {
        ok = copy_point(db, *mission_id, &request->points[i], i, err);
    }
    return db_end(db, ok, err);
}

bool queue_find_retried(struct db *db, const char *key, const char *hash, int64_t *mission_id,
                        struct error *err)
{
    struct db_rows rows = db_query(db, "SELECT id, request_hash FROM mission WHERE request_key = ?",
                                   DB_VALUES(db_text(key)));
    bool found = db_next(&rows);
    bool differs = found && strcmp(db_text_at(&rows, 1), hash) != 0;

    *mission_id = found ? db_integer_at(&rows, 0) : 0;
    return db_finish(&rows, err) &&
           (!differs ||
            FAIL(err, ERROR_CONFLICT, "key_reused",
                 "mission %" PRId64 " has that idempotency key, but came from a different request",
                 *mission_id));
}

bool queue_count(struct db *db, int64_t *count, struct error *err)
{
    return db_select_integer(db, "SELECT count(*) FROM mission WHERE state = 'queued'", NULL, count,
                             err);
}

bool queue_count_watches(struct db *db, int64_t *count, struct error *err)
{
    return db_select_integer(db, "SELECT count(watch) FROM mission WHERE " IS_LIVE, NULL, count,
                             err);
}

static int64_t time_or_never_at(const struct db_rows *rows, int column)
{
    return db_integer_at(rows, column) ? db_integer_at(rows, column) : MISSION_NEVER_MS;
}

/* A watch has been due since it last finished a point, so that it takes turns with other standing
 * requests. */
#define DUE_AT                                                                                     \
    "iif(watch ISNULL, due_at, (SELECT min(?1, coalesce(max(last_time), 0))"                       \
    " FROM mission_point WHERE mission_id = mission.id))"

bool queue_load(struct db *db, int64_t now_ms, struct queued_mission **missions, size_t *count,
                struct error *err)
{
    size_t capacity = 0;
    struct db_rows rows = db_query(
        db,
        "SELECT id, priority, queued_at, deadline,"
        " coalesce((SELECT " DUE_AT " FROM mission_point"
        "   WHERE mission_id = mission.id AND due_at NOTNULL ORDER BY due_at LIMIT 1), ?2),"
        " iif(every_s ISNULL, NULL, (SELECT min(due_at) FROM mission_point"
        "   WHERE mission_id = mission.id AND due_at > ?1)), " VEHICLE_BITS ","
        " every_s NOTNULL, state = 'running', paused, holds_fleet FROM mission WHERE " IS_LIVE,
        DB_VALUES(db_integer(now_ms), db_integer(MISSION_NEVER_MS)));

    *missions = NULL;
    for (*count = 0; db_next(&rows); ++*count) {
        *missions = memory_grow(*missions, &capacity, *count + 1, sizeof **missions);
        (*missions)[*count] = (struct queued_mission){
            .id = db_integer_at(&rows, 0),
            .priority = db_integer_at(&rows, 1),
            .queued_ms = db_integer_at(&rows, 2),
            .deadline_ms = time_or_never_at(&rows, 3),
            .first_due_ms = db_integer_at(&rows, 4),
            .next_due_ms = time_or_never_at(&rows, 5),
            .vehicles = (uint64_t)db_integer_at(&rows, 6),
            .is_standing = db_integer_at(&rows, 7),
            .is_started = db_integer_at(&rows, 8),
            .is_paused = db_integer_at(&rows, 9),
            .holds_fleet = db_integer_at(&rows, 10),
        };
    }
    return db_finish(&rows, err);
}

static bool read_path(const struct db_rows *rows, int column, struct item_path *path,
                      struct error *err)
{
    const char *text = db_text_at(rows, column);
    json_t *list = *text ? json_from_text(text, strlen(text), err) : NULL;
    bool ok = !*text || (list && item_path_from_json(list, path, err));

    json_decref(list);
    return ok;
}

/* All requests use the same ids for points given by coordinates. Such a point has a last value only
 * if it was measured in the last day. */
#define SELECT_DUE_POINTS(condition)                                                               \
    "SELECT wanted.point_id, name, wanted.latitude, wanted.longitude, value, time,"                \
    " wanted.height, coalesce(wanted.seconds, 0), wanted.path,"                                    \
    " iif(?5, coalesce(wanted.height_above_ground, 0), 0)"                                         \
    " FROM mission_point AS wanted LEFT JOIN measurement AS latest"                                \
    "   ON (latest.mission_id, latest.point_id, time, sequence) = ("                               \
    "     SELECT mission_id, point_id, time, sequence FROM visit"                                  \
    "     WHERE (point_id, latitude, longitude)"                                                   \
    "       = (wanted.point_id, wanted.latitude, wanted.longitude)"                                \
    "       AND time > iif(wanted.point_id > ?3, ?2 - 86400000, 0) AND " condition                 \
    "     ORDER BY time DESC, sequence LIMIT 1)"                                                   \
    " WHERE wanted.mission_id = ?1 AND due_at <= ?2 ORDER BY ordinal"

#define IS_FROM_MISSION_WITHOUT_MAGNITUDES                                                         \
    "(SELECT needs ->> '$.magnitudes[0]' FROM mission WHERE id = visit.mission_id) ISNULL"

/* A policy compares the points' last values, so a mission for one magnitude must not change those
 * of a mission for another. */
static bool load_due_points(struct db *db, int64_t now_ms, struct open_mission *mission,
                            struct error *err)
{
    const struct protocol_needs *needs = &mission->terms.needs;
    const char *magnitude = needs->magnitude_count > 0 ? needs->magnitudes[0] : NULL;
    size_t capacity = 0;
    bool ok = true;
    struct db_rows rows = db_query(
        db,
        magnitude ? SELECT_DUE_POINTS("magnitude = ?4")
                  : SELECT_DUE_POINTS(
                        "?4 ISNULL AND is_first = 1 AND " IS_FROM_MISSION_WITHOUT_MAGNITUDES),
        DB_VALUES(db_integer(mission->id), db_integer(now_ms),
                  db_integer(MISSION_COORDINATE_POINT_IDS), db_text(magnitude),
                  db_integer(isnan(mission->terms.height_m))));

    while (ok && db_next(&rows)) {
        mission->points = memory_grow(mission->points, &capacity, mission->point_count + 1,
                                      sizeof *mission->points);
        mission->points[mission->point_count++] = (struct open_point){
            .id = db_integer_at(&rows, 0),
            .name = text_format("%s", db_text_at(&rows, 1)),
            .place = { db_real_at(&rows, 2), db_real_at(&rows, 3) },
            .height_m =
                isnan(mission->terms.height_m) ? db_real_at(&rows, 6) : mission->terms.height_m,
            .last_value = db_real_at(&rows, 4),
            .last_time_ms = db_integer_at(&rows, 5),
            .seconds = db_real_at(&rows, 7),
            .above_ground_m = db_real_at(&rows, 9),
        };
        ok = read_path(&rows, 8, &mission->points[mission->point_count - 1].path, err);
    }
    return db_finish(&rows, err) && ok;
}

static bool load_protocol(struct db *db, struct open_mission *mission, struct error *err)
{
    struct mesh_work *work = &mission->terms.work;
    bool ok = true;
    struct db_rows rows =
        db_query(db,
                 "SELECT nullif(protocol, '" WORK_DEFAULT_PROTOCOL "'), order_params, params,"
                 " space_radius, space_low, space_high, needs FROM mission WHERE id = ?",
                 DB_VALUES(db_integer(mission->id)));

    if (db_next(&rows)) {
        const char *needs_text = db_text_at(&rows, 6);
        json_t *needs = json_from_text(needs_text, strlen(needs_text), err);

        snprintf(work->protocol, sizeof work->protocol, "%s", db_text_at(&rows, 0));
        snprintf(work->params, sizeof work->params, "%s", db_text_at(&rows, 1));
        mission->params = *db_text_at(&rows, 2) ? text_format("%s", db_text_at(&rows, 2)) : NULL;
        work->space.radius_m = db_real_at(&rows, 3);
        work->space.low_m = db_real_at(&rows, 4);
        work->space.high_m = db_real_at(&rows, 5);
        ok = needs && needs_from_json(needs, &mission->terms.needs, err);
        json_decref(needs);
    }
    return db_finish(&rows, err) && ok;
}

bool queue_open_terms(struct db *db, int64_t mission_id, struct open_mission *mission,
                      struct error *err)
{
    struct db_rows rows =
        db_query(db,
                 "SELECT policy, state = 'running', paused, priority, deadline, dwell_s,"
                 " height, every_s, linger_s, " VEHICLE_BITS ", watch FROM mission WHERE id = ?",
                 DB_VALUES(db_integer(mission_id)));

    *mission = (struct open_mission){ 0 };
    if (db_next(&rows)) {
        *mission = (struct open_mission){
            .id = mission_id,
            .policy = text_format("%s", db_text_at(&rows, 0)),
            .is_started = db_integer_at(&rows, 1),
            .is_paused = db_integer_at(&rows, 2),
            .terms = { db_integer_at(&rows, 3), db_integer_at(&rows, 4), db_real_at(&rows, 5),
                       db_real_at(&rows, 6), db_real_at(&rows, 7), db_real_at(&rows, 8),
                       .vehicles = (uint64_t)db_integer_at(&rows, 9) },
        };
        text_copy(mission->terms.watch, sizeof mission->terms.watch, db_text_at(&rows, 10));
    }
    return db_finish(&rows, err) && load_protocol(db, mission, err);
}

bool queue_open(struct db *db, int64_t mission_id, int64_t now_ms, struct open_mission *mission,
                struct error *err)
{
    return queue_open_terms(db, mission_id, mission, err) &&
           load_due_points(db, now_ms, mission, err);
}
