#include "sql/site/points.h"

#include <inttypes.h>

#include "core/base/text.h"
#include "sql/db/query.h"

#define VALUES_OF(point)                                                                           \
    db_optional((point)->id), db_text((point)->name), db_real((point)->place.latitude_deg),        \
        db_real((point)->place.longitude_deg),                                                     \
        db_real((point)->height_m ? (point)->height_m : NAN)

/* Each new point is compared with every stored point at the same position, so their number is
 * limited. */
enum { MAX_POINTS_AT_ONE_PLACE = 100 };

static const char FIND[] =
    "SELECT id, name, TRUE FROM point WHERE id = ?1 UNION ALL"
    " SELECT id, name, name = coalesce(?2, name) AND height IS coalesce(?5, height) FROM point"
    " WHERE ?1 ISNULL AND latitude = ?3 AND longitude = ?4";
static const char CHANGE[] = "UPDATE point SET (name, latitude, longitude, height)"
                             "   = (?2, ?3, ?4, iif(?6, ?5, coalesce(?5, height)))"
                             " WHERE id = ?1 AND (name, latitude, longitude, height)"
                             "   IS NOT (?2, ?3, ?4, iif(?6, ?5, coalesce(?5, height)))";
static const char ADD[] =
    "INSERT INTO point (id, name, latitude, longitude, height) VALUES (?1, ?2, ?3, ?4, ?5)";

/* Looks for the stored point that matches, and copies its id. A point without a name gets the
 * stored name. */
static bool find_point(struct db *db, struct site_point *point, bool *is_found, struct error *err)
{
    struct db_rows rows = db_query(db, FIND, DB_VALUES(VALUES_OF(point)));
    int seen = 0;

    for (*is_found = false; !*is_found && db_next(&rows); seen++) {
        *is_found = db_integer_at(&rows, 2);
    }
    if (*is_found) {
        point->id = db_integer_at(&rows, 0);
        point->name = point->name ? point->name : text_format("%s", db_text_at(&rows, 1));
    }
    return db_finish(&rows, err) &&
           (*is_found || seen < MAX_POINTS_AT_ONE_PLACE ||
            SITE_FAIL(err, point->line, "more than %d points are at this one place",
                      MAX_POINTS_AT_ONE_PLACE));
}

/* The id is chosen here instead of by SQLite, so that one INSERT can also use the id as the default
 * name. */
static bool store_point(struct db *db, struct site_point *point, int64_t *last_id,
                        struct site_changes *changes, struct error *err)
{
    bool has_id = point->id;
    bool is_found;

    if (!find_point(db, point, &is_found, err)) {
        return false;
    }
    if (is_found) {
        bool ok =
            !has_id ||
            db_execute(db, CHANGE, DB_VALUES(VALUES_OF(point), db_integer(changes->is_exact)), err);
        changes->changed += has_id ? db_changes(db) : 0;
        return ok;
    }
    point->id = has_id ? point->id : *last_id + 1;
    point->name = point->name ? point->name : text_format("%" PRId64, point->id);
    *last_id = point->id > *last_id ? point->id : *last_id;
    changes->added++;
    return (point->id <= ID_MAX ||
            FAIL(err, ERROR_CONFLICT, "no_free_id",
                 "the highest possible id has been used; give the point an id")) &&
           db_execute(db, ADD, DB_VALUES(VALUES_OF(point)), err);
}

static bool warn_if_far_from_stored(struct db *db, struct site *site, struct error *err)
{
    struct db_rows rows = db_query(db, "SELECT latitude, longitude FROM point LIMIT 1", NULL);

    if (site->point_count > 0 && db_next(&rows)) {
        const struct geo_point stored = { db_real_at(&rows, 0), db_real_at(&rows, 1) };
        double apart_m = geo_distance_m(stored, site->points->place);
        if (apart_m > SITE_WIDEST_M) {
            site_note(site,
                      "this is %.0f km from the stored points: is it another site, or are latitude "
                      "and longitude swapped?",
                      apart_m / 1000);
        }
    }
    return db_finish(&rows, err);
}

bool points_store(struct db *db, struct site *site, struct site_changes *changes, struct error *err)
{
    int64_t changed_before = changes->changed;
    int64_t last_id;
    int64_t count;
    bool ok = warn_if_far_from_stored(db, site, err) &&
              db_select_integer(db, "SELECT seq FROM sqlite_sequence WHERE name = 'point'", NULL,
                                &last_id, err);

    /* Points that have ids are stored first, so that their ids are not given to other points. */
    for (size_t i = 0; ok && i < site->point_count; i++) {
        ok = !site->points[i].id || store_point(db, &site->points[i], &last_id, changes, err);
    }
    for (size_t i = 0; ok && i < site->point_count; i++) {
        ok = site->points[i].id || store_point(db, &site->points[i], &last_id, changes, err);
    }
    if (changes->changed > changed_before && !changes->is_exact) {
        site_note(site, "%" PRId64 " points replace stored points with the same ids",
                  changes->changed - changed_before);
    }
    return ok && db_select_integer(db, "SELECT count(*) FROM point", NULL, &count, err) &&
           (count <= SITE_MAX_POINTS ||
            FAIL(err, ERROR_TOO_LARGE, "too_many_points",
                 "the site would have %" PRId64 " points, and the limit is %d", count,
                 SITE_MAX_POINTS));
}

bool points_load(struct db *db, int64_t id, struct site *site, struct error *err)
{
    struct db_rows rows = db_query(db,
                                   "SELECT id, name, latitude, longitude, coalesce(height, 0)"
                                   " FROM point WHERE id BETWEEN ?1 AND iif(?1, ?1, 1 << 62)",
                                   DB_VALUES(db_integer(id)));
    bool ok = true;

    while (ok && db_next(&rows)) {
        const struct site_point point = { db_integer_at(&rows, 0),
                                          (char *)db_text_at(&rows, 1),
                                          { db_real_at(&rows, 2), db_real_at(&rows, 3) },
                                          .height_m = db_real_at(&rows, 4) };
        ok = site_add_point(site, &point, err);
    }
    return db_finish(&rows, err) && ok;
}

#define SELECT_POINTS                                                                              \
    "SELECT id AS pointId, name, point.latitude, point.longitude, point.height,"                   \
    " time AS 'last.time',"                                                                        \
    " max(?2 - time, 0) / 1000.0 AS 'last.age', magnitude AS 'last.magnitude',"                    \
    " value AS 'last.value', unit AS 'last.unit', mission_id AS 'last.missionId',"                 \
    " drone_id AS 'last.droneId'"                                                                  \
    " FROM point LEFT JOIN measurement ON point_id = id AND time = ("                              \
    "   SELECT time FROM visit WHERE (point_id, latitude, longitude)"                              \
    "     = (point.id, point.latitude, point.longitude) ORDER BY time DESC LIMIT 1)"

json_t *points_list(struct db *db, int64_t after_id, int64_t limit, int64_t now_ms,
                    struct error *err)
{
    return db_select_json(db, SELECT_POINTS " WHERE id > ?1 GROUP BY id ORDER BY id LIMIT ?3",
                          DB_VALUES(db_integer(after_id), db_integer(now_ms), db_integer(limit)),
                          err);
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
        ok = db_execute(
            db,
            "DELETE FROM point WHERE (id, name, latitude, longitude, height) IS (?, ?, ?, ?, ?)",
            DB_VALUES(VALUES_OF(point)), err);
    }
    return db_end(db, ok, err);
}
