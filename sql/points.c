#include "sql/points.h"

#include <inttypes.h>

#include "core/base/text.h"
#include "sql/query.h"

#define VALUES_OF(point)                                                                           \
    DB_VALUES(db_optional((point)->id), db_text((point)->name),                                    \
              db_real((point)->place.latitude_deg), db_real((point)->place.longitude_deg))

static const char FIND_BY_ID[] = "SELECT id FROM point WHERE id = ?1";
static const char FIND_BY_PLACE[] =
    "SELECT id FROM point WHERE latitude = ?3 AND longitude = ?4 AND name = coalesce(?2, name)";
static const char CHANGE[] =
    "UPDATE point SET name = coalesce(?2, name), latitude = ?3, longitude = ?4"
    " WHERE id = ?1 AND (name, latitude, longitude) <> (coalesce(?2, name), ?3, ?4)";
static const char ADD[] = "INSERT INTO point (id, name, latitude, longitude)"
                          " VALUES (?1, coalesce(?2, ''), ?3, ?4) RETURNING id";

/* A point that the file leaves unnamed keeps the name it has, or else is named after its id. */
static bool settle_name(struct db *db, struct site_point *point, struct error *err)
{
    struct db_rows rows = db_query(
        db, "UPDATE point SET name = iif(name = '', id || '', name) WHERE id = ? RETURNING name",
        DB_VALUES(db_integer(point->id)));

    point->name = text_format("%s", db_next(&rows) ? db_text_at(&rows, 0) : "");
    return db_finish(&rows, err);
}

static bool import_point(struct db *db, struct site_point *point, struct import_counts *counts,
                         struct error *err)
{
    const struct db_value *values = VALUES_OF(point);
    int64_t found;
    bool ok = point->id ? db_select_integer(db, FIND_BY_ID, DB_VALUES(values[0]), &found, err)
                        : db_select_integer(db, FIND_BY_PLACE, values, &found, err);

    if (ok && found) {
        point->id = found;
        ok = db_execute(db, CHANGE, values, err);
        counts->changed += db_changes(db);
    } else if (ok) {
        ok = db_insert_with_id(db, ADD, values, "point", &point->id, err);
        counts->added++;
    }
    return ok && (point->name || settle_name(db, point, err));
}

bool points_import(struct db *db, struct site *site, struct import_counts *counts,
                   struct error *err)
{
    bool ok = true;

    *counts = (struct import_counts){ 0 };
    if (!db_begin(db, err)) {
        return false;
    }
    /* Those with ids go first, so that none of theirs is picked for another. */
    for (size_t i = 0; ok && i < site->point_count; i++) {
        ok = !site->points[i].id || import_point(db, &site->points[i], counts, err);
    }
    for (size_t i = 0; ok && i < site->point_count; i++) {
        ok = site->points[i].id || import_point(db, &site->points[i], counts, err);
    }
    return db_end(db, ok, err);
}

bool points_load(struct db *db, struct site *site, struct error *err)
{
    struct db_rows rows =
        db_query(db, "SELECT id, name, latitude, longitude FROM point ORDER BY id", NULL);

    while (db_next(&rows)) {
        site_add_point(site, &(struct site_point){
                                 .id = db_integer_at(&rows, 0),
                                 .name = text_format("%s", db_text_at(&rows, 1)),
                                 .place = { db_real_at(&rows, 2), db_real_at(&rows, 3) },
                             });
    }
    return db_finish(&rows, err);
}

#define SELECT_POINTS                                                                              \
    "SELECT id AS pointId, name, point.latitude, point.longitude, time AS 'last.time',"            \
    " max(?2 - time, 0) / 1000.0 AS 'last.age', magnitude AS 'last.magnitude',"                    \
    " value AS 'last.value', unit AS 'last.unit', mission_id AS 'last.missionId',"                 \
    " drone_id AS 'last.droneId'"                                                                  \
    " FROM point LEFT JOIN measurement ON point_id = id AND time = ("                              \
    "   SELECT time FROM visit WHERE (point_id, latitude, longitude)"                              \
    "     = (point.id, point.latitude, point.longitude) ORDER BY time DESC LIMIT 1)"

json_t *points_list(struct db *db, int64_t now_ms, struct error *err)
{
    return db_select_json(db, SELECT_POINTS " GROUP BY id",
                          DB_VALUES(db_optional(0), db_integer(now_ms)), err);
}

json_t *points_get(struct db *db, int64_t id, int64_t now_ms, struct error *err)
{
    json_t *rows = db_select_json(db, SELECT_POINTS " WHERE id = ?1",
                                  DB_VALUES(db_integer(id), db_integer(now_ms)), err);
    json_t *point = json_incref(json_array_get(rows, 0));

    if (rows && !point) {
        error_set(err, ERROR_NOT_FOUND, "unknown_point", "there is no point %" PRId64, id);
    }
    json_decref(rows);
    return point;
}

bool points_remove_unchanged(struct db *db, const struct site *site, struct error *err)
{
    bool ok = true;

    if (!db_begin(db, err)) {
        return false;
    }
    for (const struct site_point *point = site->points;
         ok && point < site->points + site->point_count; point++) {
        ok =
            db_execute(db, "DELETE FROM point WHERE (id, name, latitude, longitude) = (?, ?, ?, ?)",
                       VALUES_OF(point), err);
    }
    return db_end(db, ok, err);
}
